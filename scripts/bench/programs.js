// The inputs of the benchmarks, each as `{ path, flags }`: a MIR file in SSA form, and the flags of its machine.

import { execFileSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../shell.js";
import { SHAPE_FLAGS, SHAPES } from "./shapes.js";
import { TUPLE_FLAGS, tupleFunction } from "./tuples.js";

const FOLDER = join(root, "target", "bench");
const C_SOURCES = ["scalars.c", "tuples.c"];

/** The triple, then more flags for clang, then more for llc. */
export const MACHINES = {
  AArch64: ["aarch64-linux-gnu", "-march=armv8-a+sve2", "-mattr=+sve2 -aarch64-enable-subreg-liveness-tracking"],
  AMDGPU: ["amdgcn-amd-amdhsa", "-mcpu=gfx900 -nogpulib", "-mcpu=gfx900"],
  ARM: ["thumbv7-linux-gnueabihf", "-mthumb -mfpu=neon", "-mattr=+neon"],
  Hexagon: ["hexagon", "-mv67 -mhvx -mhvx-length=128b", "-mcpu=hexagonv67 -mattr=+hvxv67,+hvx-length128b"],
  "RISC-V": ["riscv64-linux-gnu", "-march=rv64gcv", "-mattr=+m,+a,+f,+d,+c,+v"],
  X86: ["x86_64-linux-gnu", "-march=x86-64", "-no-x86-call-frame-opt"],
};

function saved(name, text, flags) {
  const path = join(FOLDER, `${name.replaceAll(/\W+/g, "-")}.mir`);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(path, text);
  return { path, flags };
}

/** The C programs of tests/programs. */
export function compiledPrograms(machine) {
  const [triple, clang, llc] = MACHINES[machine];
  const flags = [`-mtriple=${triple}`, ...llc.split(" ")];
  return C_SOURCES.map((source) => {
    const words = `--target=${triple} ${clang} -O2 -ffreestanding -fno-pic -fno-jump-tables -S -emit-llvm -o -`;
    const input = execFileSync("clang-22", [...words.split(" "), join(root, "tests", "programs", source)]);
    const mir = execFileSync("llc-22", [...flags, "-stop-before=detect-dead-lanes"], { input, maxBuffer: Infinity });
    return { source, ...saved(`${machine} ${source}`, mir, flags) };
  });
}

export function tupleProgram(size) {
  return saved(`tuples ${size}`, tupleFunction(size), TUPLE_FLAGS);
}

/** The tuple function with one store of the wrong tuple, as if a pass had made it so. */
export function brokenTupleProgram(size) {
  const broken = tupleFunction(size).replace(/(ST3Threev4s (%\d+),.*\n *ST3Threev4s )%\d+(,.*\n *RET_)/, "$1$2$3");
  return saved(`tuples ${size} after`, broken, TUPLE_FLAGS);
}

/** llc's log of every pass from `detect-dead-lanes` to `postrapseudos`. */
export function logOf({ path, flags }, allocator) {
  const log = path.replace(/mir$/, `${allocator}.log`);
  const passes = ["-start-before=detect-dead-lanes", "-stop-after=postrapseudos", `-regalloc=${allocator}`];
  const output = openSync(log, "w");
  execFileSync("llc-22", [path, ...flags, ...passes, "-print-after-all", "-o", "-"], {
    stdio: ["ignore", "ignore", output],
  });
  closeSync(output);
  return log;
}

export function shapeProgram(shape, size) {
  return saved(`${shape} ${size}`, SHAPES[shape](size), SHAPE_FLAGS);
}
