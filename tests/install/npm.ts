// What must hold of the npm package, however it was installed.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { checkout, emptyFolder, run } from "./outside";

/** `specifier` gives what to pass to `npm install`. */
export function testPackage(name: string, specifier: () => string) {
  const project = emptyFolder(name);
  const command = join(project, "node_modules/.bin/lanescope-web");
  const refusal = (...words: string[]) => {
    const { status, stderr } = spawnSync(command, words, { encoding: "utf8", timeout: 30_000 });
    expect(status).toBe(2);
    return stderr;
  };

  beforeAll(() => {
    writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
    run(project, "npm", "install", "--prefer-offline", "--no-audit", specifier());
  });

  test("it brings none of the page's packages", () => {
    const packages = readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."));
    expect(packages).toEqual(["@polka", "lanescope-web", "mrmime", "sirv", "totalist"]);
  });

  test("lanescope-web serves the page and nothing else, at one loopback address", async () => {
    const server = spawn(command, ["--port", "0"], { cwd: project });
    onTestFinished(() => void server.kill());
    const address = new URL(String(await once(server.stdout, "data")).match(/http:\S+/)?.[0] as string);

    expect(address.hostname).toBe("127.0.0.1");
    const html = await (await fetch(address)).text();
    expect(html).toContain("<title>Lanescope</title>");
    const worker = await (await fetch(new URL("service-worker.js", address))).text();
    const assets = new Set(worker.match(/assets\/[\w.-]+/g));
    expect([...assets].filter((name) => /\.(wasm|pack)$/.test(name)).length).toBeGreaterThan(20);
    for (const asset of assets) expect((await fetch(new URL(asset, address), { method: "HEAD" })).status).toBe(200);

    const statusOf = (path: string, headers = {}) =>
      new Promise((resolve) =>
        get(address, { path, headers }, (reply: IncomingMessage) => resolve(reply.resume().statusCode)),
      );
    for (const path of ["/../package.json", "/%2e%2e/package.json", "/%", "/%00"])
      expect(await statusOf(path)).toBe(404);
    expect(await statusOf("/", { range: "bytes=9-2" })).toBe(200);

    expect(refusal("--port", address.port)).toContain(`port ${address.port} is in use`);
  });

  test("lanescope-web explains itself, and refuses what it does not know", () => {
    expect(run(project, command, "--help")).toContain("--port N");
    expect(run(project, command, "--version")).toMatch(/^lanescope-web \d+\.\d+\.\d+\n$/);
    for (const port of ["http", "65536", "80.5", ""]) expect(refusal(`--port=${port}`)).toContain(`not '${port}'`);
    expect(refusal("--prot", "1")).toContain("--prot");
  });

  test("a program that uses the library passes tsc, and its own assertions", () => {
    cpSync(join(import.meta.dirname, "consumer"), project, { recursive: true });
    const types = ["--typeRoots", join(checkout, "node_modules/@types")];
    run(project, join(checkout, "node_modules/.bin/tsc"), ...types);
    expect(run(project, "node", "--test-reporter=tap", "main.js", checkout)).toMatch(/# pass [1-9]/);
  });
}
