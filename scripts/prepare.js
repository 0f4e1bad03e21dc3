// The steps of a build.

import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./shell.js";

export const WASM_TARGET = "wasm32-unknown-unknown";

function modified(path) {
  return statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

export function installNpmPackages() {
  if (modified("node_modules/.package-lock.json") >= modified("package-lock.json")) return;
  // This may be inside `prepare`, which must not start again, and whose npm has left its settings in the environment.
  run("npm ci --include=dev --no-global --no-dry-run --ignore-scripts");
}

/** Writes the page to dist/, and the library and `lanescope-web` to lib/. The module must have been built. */
export function buildPackage() {
  run("npx vite build");
  run("npx tsc --project package");
}

/** Cargo's build directory, which the user's configuration may have moved. */
export function cargoTargetDirectory() {
  const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"], { cwd: root });
  return JSON.parse(metadata.toString()).target_directory;
}

/** Compiles the backend and writes it, with its bindings and their types, to web/backend/generated. */
export function buildWasm() {
  run(`rustup target add ${WASM_TARGET}`);
  // The tests need an rlib, and if the manifest listed both types, Cargo would leave out link-time optimization.
  run(`cargo rustc --package lanescope-wasm --lib --crate-type cdylib --profile wasm --target ${WASM_TARGET}`);
  const module = join(cargoTargetDirectory(), WASM_TARGET, "wasm", "lanescope_wasm.wasm");
  run("cargo run --package lanescope-bindgen --profile tool --", { extra: [module, "web/backend/generated"] });
}
