// Runs every check, or those named: `npm test -- clippy playwright`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { missingPackages } from "./debian.js";
import { buildPackage, buildWasm, cargoTargetDirectory, installNpmPackages, WASM_TARGET } from "./prepare.js";
import { findProgram, run, succeeds } from "./shell.js";

const TOOLS = join(cargoTargetDirectory(), "tools");

// The same packages for both suites of Rust tests, so that the second reuses the first's build. The wasm crate has a
// suite of its own, and the two build tools have no tests.
const EXCLUDED = ["wasm", "bindgen", "extractor"].map((name) => `--exclude lanescope-${name}`).join(" ");
const CARGO_TEST = `cargo test --no-fail-fast --workspace ${EXCLUDED}`;

// Those that need no Debian package come first, and run while the packages are installed.
const SUITES = [
  { name: "rustfmt", check: () => run("cargo fmt --all --check") },
  { name: "biome", check: () => run("npx biome ci --error-on-warnings") },
  { name: "clippy", check: lintRust },
  { name: "rust", check: () => run(CARGO_TEST) },
  { name: "tsc", needs: [buildWasm], check: checkTypes },
  { name: "vitest", check: () => run("npx vitest run") },
  { name: "package", needs: [buildWasm, buildPackage], check: () => testInstallation("tarball") },
  {
    name: "llc",
    packages: ["llvm-22", "clang-22", "lld-22", "qemu-user"],
    check: () => run(`${CARGO_TEST} --test llc`),
  },
  { name: "wasm", packages: ["chromium", "chromium-driver"], check: testWasmInBrowser },
  {
    name: "playwright",
    packages: [
      "chromium-headless-shell",
      "firefox-esr",
      "webkit2gtk-driver",
      "xvfb",
      "xauth",
      "llvm-22",
      "llvm-22-tools",
      "clang-22",
    ],
    needs: [buildWasm, buildPackage],
    check: () => run("npx playwright test"),
  },
  { name: "install", isSlow: true, check: () => testInstallation("source") },
];

function lintRust() {
  const clippy = (selection) => run(`cargo clippy ${selection} --profile tool -- -D warnings`);
  // "All targets" leaves out a test that has to be asked for by name.
  clippy("--workspace --all-targets");
  clippy("--workspace --test llc");
}

function checkTypes() {
  run("npx tsc");
  // A service worker's globals contradict a page's.
  run("npx tsc --project web/features/offline/worker");
}

function testInstallation(from) {
  run(`npx vitest run --root tests/install ${from}`);
}

function testWasmInBrowser() {
  run(`rustup target add ${WASM_TARGET}`);
  // With the module's own profile and the same features, only this package is left to compile. Its level of optimization
  // is also that of the link, which would take over a minute.
  const profile = "--profile wasm --config profile.wasm.package.lanescope-wasm.opt-level=0";
  run(`cargo test --package lanescope-wasm --test browser ${profile} --target ${WASM_TARGET}`, {
    environment: {
      CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER: join(TOOLS, "bin", "wasm-bindgen-test-runner"),
      CHROMEDRIVER: findProgram("chromedriver"),
      WASM_BINDGEN_TEST_TIMEOUT: "120",
    },
  });
}

/** Returns a function that waits for the installation, and shows its output the first time. */
function startInstallingTools(suites) {
  const packages = new Set(suites.flatMap((suite) => suite.packages ?? []));
  const runner = suites.some(({ name }) => name === "wasm") ? ["--runner", TOOLS] : [];
  mkdirSync(TOOLS, { recursive: true });
  const log = join(TOOLS, "install.log");
  const output = openSync(log, "w");
  const words = [join(import.meta.dirname, "tools.js"), ...runner, ...packages];
  const ended = once(spawn(process.execPath, words, { stdio: ["ignore", output, output] }), "exit");
  let shown;
  return () => (shown ??= ended.then(() => console.log(readFileSync(log, "utf8"))));
}

const builds = new Map();

function isBuilt(build) {
  if (!builds.has(build)) builds.set(build, succeeds(build));
  return builds.get(build);
}

async function runSuite({ name, packages, needs = [], check }, awaitTools) {
  console.log(`\n── ${name}`);
  const start = performance.now();
  if (packages) await awaitTools();
  const missing = missingPackages(packages ?? []);
  if (missing.length > 0) {
    const outcome = process.env.CI === "true" ? "failed" : "skipped";
    return { name, outcome, note: `needs: sudo apt-get install ${missing.join(" ")}` };
  }
  const passed = needs.every(isBuilt) && succeeds(check);
  return { name, outcome: passed ? "passed" : "failed", note: `${Math.round((performance.now() - start) / 1000)} s` };
}

const names = process.argv.slice(2);
const unknown = names.find((name) => !SUITES.some((suite) => suite.name === name));
if (unknown) {
  console.error(`There is no suite "${unknown}". The suites are ${SUITES.map((suite) => suite.name).join(", ")}.`);
  process.exit(2);
}
const chosen = SUITES.filter(({ name, isSlow }) => (names.length === 0 ? !isSlow : names.includes(name)));

const awaitTools = startInstallingTools(chosen);
installNpmPackages();
const results = [];
for (const suite of chosen) results.push(await runSuite(suite, awaitTools));

console.log();
for (const { name, outcome, note } of results) console.log(`${name.padEnd(12)}${outcome.padEnd(9)}${note}`);
const count = (outcome) => results.filter((result) => result.outcome === outcome).length;
const skipped = count("skipped") > 0 ? `, ${count("skipped")} skipped` : "";
console.log(`\n${count("passed")} passed, ${count("failed")} failed${skipped}`);
process.exitCode = count("failed") > 0 ? 1 : 0;
