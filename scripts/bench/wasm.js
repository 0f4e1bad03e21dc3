// `wasm.js FILE FLAGS...`: the WebAssembly build as a command, so that it can be measured like the other two.

import { readFileSync } from "node:fs";
import { runPasses } from "../../lib/index.js";

const [path, ...flags] = process.argv.slice(2);
const source = readFileSync(path, "utf8");
const phases = new Map();
const add = (name, milliseconds) => phases.set(name, (phases.get(name) ?? 0) + milliseconds);

function finish(run) {
  for (const { name, milliseconds } of run.steps.slice(1)) add(name, milliseconds);
  const start = performance.now();
  process.stdout.write(run.mir());
  add("print", performance.now() - start);
  run.free();
}

const first = await runPasses(source, { flags });
finish(first);
for (const name of first.functions.slice(1)) finish(await runPasses(source, { flags, function: name }));
for (const [name, milliseconds] of phases) console.error((milliseconds / 1000).toFixed(6), name);
