import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const PORT = Number(process.env.LANESCOPE_TEST_PORT ?? 4183);
/** Every test loads dist/ from a subfolder, as on a project's site. */
const FOLDER = "/some/folder/";

export default defineConfig({
  testDir: "tests/browser",
  outputDir: "target/playwright",
  reporter: "list",
  forbidOnly: true,
  // A test that passes only the second time is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  workers: 2,
  // Otherwise one worker is left alone with the last long file.
  fullyParallel: true,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    baseURL: `http://127.0.0.1:${PORT}${FOLDER}`,
    viewport: { width: 1600, height: 1000 },
    actionTimeout: 30_000,
    // Saving the whole page would slow every test, and hide its requests from `page.route`.
    serviceWorkers: "block",
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: { executablePath: execFileSync("which", ["chromium-headless-shell"]).toString().trim() },
  },
  webServer: { command: `npx vite preview --host 127.0.0.1 --port ${PORT} --strictPort --base ${FOLDER}`, port: PORT },
});
