// Writes the service worker, with the list of the build's files inside it. So each release has a worker of its own.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "vite";
import { PAGE, type Release, SERVICE_WORKER } from "./release.ts";

/** The targets of the lessons and the examples. */
const MAIN_TARGETS = ["aarch64", "amdgpu", "arm", "hexagon", "powerpc", "riscv", "systemz", "x86"];

export const serviceWorker: Plugin = {
  name: "service-worker",
  apply: "build",
  async writeBundle({ dir }, bundle) {
    const folder = dir as string;
    await build({
      configFile: false,
      logLevel: "warn",
      define: { RELEASE: JSON.stringify(describe(folder, Object.keys(bundle))) },
      build: {
        outDir: folder,
        emptyOutDir: false,
        rolldownOptions: {
          input: join(import.meta.dirname, "worker/main.ts"),
          output: { format: "iife", entryFileNames: SERVICE_WORKER },
        },
      },
    });
  },
};

function describe(folder: string, files: string[]): Release {
  const read = (file: string) => readFileSync(join(folder, file));
  const digest = (file: string, encoding: "hex" | "base64") => createHash("sha256").update(read(file)).digest(encoding);
  const assets = files.filter((file) => file !== PAGE).sort();
  const html = read(PAGE);
  return {
    page: { revision: digest(PAGE, "hex"), links: assets.filter((file) => html.includes(file)) },
    assets: assets.map((url) => ({ url, integrity: `sha256-${digest(url, "base64")}`, isPrecached: isPrecached(url) })),
  };
}

function isPrecached(file: string): boolean {
  if (/\.(pack|models)$/.test(file)) return MAIN_TARGETS.some((target) => file.startsWith(`assets/${target}-`));
  if (file.endsWith(".woff2")) return file.includes("-latin-wght-");
  return true;
}
