import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Relative addresses let dist/ be served from any folder.
  base: "./",
  plugins: [react()],
  worker: { format: "es" },
  // A small pack would otherwise be inlined, and downloaded by everyone.
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
  server: { watch: { ignored: ["**/target/{debug,release,tool,wasm}*/**"] } },
  test: { include: ["web/**/*.test.ts"] },
});
