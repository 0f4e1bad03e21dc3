// Runs every check, or those named: `npm test -- clippy playwright`.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { installPackages, missingPackages } from "./debian.js";
import { buildWasm, cargoTargetDirectory, installNpmPackages, WASM_TARGET } from "./prepare.js";
import { findProgram, root, run } from "./shell.js";

// The same packages for both suites of Rust tests, so that the second reuses the first's build.
const CARGO_TEST = "cargo test --no-fail-fast --workspace --exclude lanescope-bindgen --exclude lanescope-wasm";

const SUITES = [
  { name: "rustfmt", check: () => run("cargo fmt --all --check") },
  { name: "biome", check: () => run("npx biome ci --error-on-warnings") },
  { name: "clippy", check: lintRust },
  { name: "rust", check: () => run(CARGO_TEST) },
  {
    name: "llc",
    packages: ["llvm-22", "clang-22", "lld-22", "qemu-user"],
    check: () => run(`${CARGO_TEST} --test llc`),
  },
  { name: "tsc", usesWasm: true, check: checkTypes },
  { name: "vitest", check: () => run("npx vitest run") },
  { name: "wasm", packages: ["chromium", "chromium-driver"], check: testWasmInBrowser },
  {
    name: "playwright",
    packages: ["chromium", "firefox-esr", "llvm-22", "llvm-22-tools"],
    usesWasm: true,
    check: testPage,
  },
];

function lintRust() {
  const clippy = (selection) => run(`cargo clippy ${selection} --profile tool -- -D warnings`);
  // "All targets" leaves out a test that has to be asked for by name, and code that only WebAssembly compiles.
  clippy("--workspace --all-targets");
  clippy("--workspace --test llc");
  run(`rustup target add ${WASM_TARGET}`);
  clippy(`--package lanescope-wasm --all-targets --target ${WASM_TARGET}`);
}

function checkTypes() {
  run("npx tsc");
  // A service worker's globals contradict a page's.
  run("npx tsc --project web/offline/worker");
}

function testWasmInBrowser() {
  // The runner must be the same release as the wasm-bindgen crate.
  const [, version] = readFileSync(join(root, "Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.+)"/);
  const tools = join(cargoTargetDirectory(), "tools");
  run(`rustup target add ${WASM_TARGET}`);
  // It talks only to a local driver, so it can do without TLS, which is slow to compile.
  const runner = "--bin wasm-bindgen-test-runner --no-default-features --debug --config profile.dev.debug=false";
  run(`cargo install wasm-bindgen-cli@${version} ${runner} --root`, { extra: [tools] });
  run(`cargo test --package lanescope-wasm --test browser --profile tool --target ${WASM_TARGET}`, {
    environment: {
      CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER: join(tools, "bin", "wasm-bindgen-test-runner"),
      CHROMEDRIVER: findProgram("chromedriver"),
      WASM_BINDGEN_TEST_TIMEOUT: "120",
    },
  });
}

function testPage() {
  run("npx vite build");
  run("npx playwright test");
}

function succeeds(action) {
  try {
    action();
    return true;
  } catch (error) {
    console.error(error.message);
    return false;
  }
}

let isWasmBuilt;

function runSuite({ name, packages = [], usesWasm, check }) {
  console.log(`\n── ${name}`);
  const missing = missingPackages(packages);
  if (missing.length > 0) {
    const outcome = process.env.CI === "true" ? "failed" : "skipped";
    return { name, outcome, note: `needs: sudo apt-get install ${missing.join(" ")}` };
  }
  const start = performance.now();
  if (usesWasm) isWasmBuilt ??= succeeds(buildWasm);
  const passed = (!usesWasm || isWasmBuilt) && succeeds(check);
  return { name, outcome: passed ? "passed" : "failed", note: `${Math.round((performance.now() - start) / 1000)} s` };
}

const names = process.argv.slice(2);
const unknown = names.find((name) => !SUITES.some((suite) => suite.name === name));
if (unknown) {
  console.error(`There is no suite "${unknown}". The suites are ${SUITES.map((suite) => suite.name).join(", ")}.`);
  process.exit(2);
}
const chosen = SUITES.filter((suite) => names.length === 0 || names.includes(suite.name));

installNpmPackages();
// If this fails, the suites that need the packages say so.
succeeds(() => installPackages([...new Set(chosen.flatMap((suite) => suite.packages ?? []))]));
const results = chosen.map(runSuite);

console.log();
for (const { name, outcome, note } of results) console.log(`${name.padEnd(12)}${outcome.padEnd(9)}${note}`);
const count = (outcome) => results.filter((result) => result.outcome === outcome).length;
const skipped = count("skipped") > 0 ? `, ${count("skipped")} skipped` : "";
console.log(`\n${count("passed")} passed, ${count("failed")} failed${skipped}`);
process.exitCode = count("failed") > 0 ? 1 : 0;
