import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vitest/config";
import { recordFirstExample } from "./web/features/examples/plugin.ts";
import { serviceWorker } from "./web/features/offline/plugin.ts";

/** CodeMirror writes its own style sheet. */
const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

/** Only in the build, since the development server injects scripts. */
const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [
    { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY }, injectTo: "head-prepend" },
  ],
};

export default defineConfig({
  // Relative addresses let dist/ be served from any folder.
  base: "./",
  plugins: [react(), contentSecurityPolicy, recordFirstExample, serviceWorker],
  // An exported page is opened from a file, where only a classic worker may start.
  worker: { format: "iife" },
  build: {
    // A small pack would otherwise be inlined, and downloaded by everyone.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    // An exported page can load the editor's code from itself, but no file that this would ask for.
    cssCodeSplit: false,
    modulePreload: false,
  },
  server: { watch: { ignored: ["**/target/{debug,release,tool,wasm}*/**"] } },
  test: { include: ["web/**/*.test.ts"] },
});
