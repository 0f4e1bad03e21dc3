// `tools.js [--runner FOLDER] PACKAGE...`: installs Debian packages, and the runner of the WebAssembly tests.
//
// It is a program of its own so that it can run beside the first suites, which leave a core idle much of the time.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { installPackages } from "./debian.js";
import { root, run, succeeds } from "./shell.js";

const { values, positionals } = parseArgs({ options: { runner: { type: "string" } }, allowPositionals: true });

// If this fails, the suites that need the packages say so.
succeeds(() => installPackages(positionals));

if (values.runner) {
  // The runner must be the same release as the wasm-bindgen crate.
  const [, version] = readFileSync(join(root, "Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.+)"/);
  // It talks only to a local driver, so it can do without TLS, which is slow to compile.
  const options = "--bin wasm-bindgen-test-runner --no-default-features --debug --config profile.dev.debug=false";
  run(`cargo install wasm-bindgen-cli@${version} ${options} --root`, { extra: [values.runner] });
}
