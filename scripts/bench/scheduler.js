// The machine scheduler alone, beside llc's.

import { execFileSync } from "node:child_process";
import { count, duration, ratio, table } from "./markdown.js";
import { measureScheduler } from "./measure.js";
import { compiledPrograms, shapeProgram } from "./programs.js";

const SCHEDULED_MACHINES = ["AArch64", "RISC-V", "X86"];
const BLOCK_SIZE = 20_000;

export function scheduler() {
  const rows = [
    row("The C programs for AArch64, RISC-V and X86, in all", SCHEDULED_MACHINES.flatMap(compiledPrograms)),
    row(`One block of ${count(BLOCK_SIZE)} instructions`, [
      shapeProgram("thousands of values live at once", BLOCK_SIZE),
    ]),
  ];
  return `### The scheduler\n\n${table(["`machine-scheduler`", "Native", "`llc-22`", "Native ÷ `llc`"], rows)}`;
}

function row(name, programs) {
  const times = programs.map((program) => measureScheduler(coalesced(program)));
  const [native, llc] = ["native", "llc"].map((tool) => times.reduce((sum, own) => sum + own[tool], 0));
  return [name, duration(native), duration(llc), ratio(native / llc)];
}

/** The program as llc's scheduler gets it. */
function coalesced({ path, flags }) {
  const output = path.replace(/mir$/, "coalesced.mir");
  const passes = ["-start-before=detect-dead-lanes", "-stop-before=machine-scheduler"];
  execFileSync("llc-22", [path, ...flags, ...passes, "-o", output]);
  return { path: output, flags };
}
