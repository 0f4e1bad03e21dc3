import { defineConfig } from "vitest/config";

// An installation from source compiles the whole backend.
const HOUR_MS = 3_600_000;

export default defineConfig({ test: { testTimeout: HOUR_MS, hookTimeout: HOUR_MS, fileParallelism: false } });
