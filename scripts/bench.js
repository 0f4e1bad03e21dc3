// Measures our native and WebAssembly builds beside llc-22, and prints the tables of docs/performance.md.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { BENCHMARKS } from "./bench/tables.js";
import { installPackages, missingPackages } from "./debian.js";
import { root, run } from "./shell.js";

const PACKAGES = ["llvm-22", "clang-22", "chromium", "time"];
const DOCUMENT = join(root, "docs", "performance.md");
const HEADING = "## Figures\n";
const USAGE = `Usage: npm run bench -- [--no-build] [--write | NAME...]
The names are ${Object.keys(BENCHMARKS).join(", ")}. --write runs them all, and updates docs/performance.md.`;

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function readArguments() {
  try {
    const options = { "no-build": { type: "boolean" }, write: { type: "boolean" } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(BENCHMARKS, name));
    if (unknown) throw new Error(`There is no benchmark "${unknown}".`);
    if (values.write && positionals.length > 0) throw new Error("--write takes no names.");
    return { ...values, names: positionals.length > 0 ? positionals : Object.keys(BENCHMARKS) };
  } catch (error) {
    refuse(`${error.message}\n${USAGE}`);
  }
}

function describeMachine() {
  const version = (program) => execFileSync(program, ["--version"], { encoding: "utf8" }).match(/\d+(\.\d+)+/)[0];
  const hardware = `${cpus()[0].model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const software = `Rust ${version("rustc")}, Node ${process.versions.node}, Chromium ${version("chromium")}`;
  return `Measured on: ${hardware}; ${software}, LLVM ${version("llc-22")}.`;
}

const { names, write, "no-build": isBuilt } = readArguments();
installPackages(PACKAGES);
const missing = missingPackages(PACKAGES);
if (missing.length > 0) refuse(`The benchmarks need: sudo apt-get install ${missing.join(" ")}`);
if (!isBuilt) {
  run("cargo build --release --package lanescope-cli");
  await import("./build.js");
}

const sections = [];
for (const make of [describeMachine, ...names.map((name) => BENCHMARKS[name])]) {
  sections.push(await make());
  console.log(`\n${sections.at(-1)}`);
}
if (write) {
  const [method] = readFileSync(DOCUMENT, "utf8").split(HEADING);
  writeFileSync(DOCUMENT, `${method}${HEADING}\n${sections.join("\n\n")}\n`);
}
