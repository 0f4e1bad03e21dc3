// LLVM 22, as the source of inputs and the judge of intervals.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

function llc(flags: string[], input: string) {
  const { status, stdout, stderr } = spawnSync("llc-22", flags, { input, encoding: "utf8", maxBuffer: 1 << 28 });
  if (status !== 0) throw new Error(`llc-22 ${flags.join(" ")} failed:\n${stderr}`);
  return { stdout, stderr };
}

export function exampleIr(name: string): string {
  return readFileSync(new URL(`../../web/examples/${name}.ll`, import.meta.url), "utf8");
}

export function compile(ir: string): string {
  return llc(["-stop-before=detect-dead-lanes"], ir).stdout;
}

/** What llc prints to standard error under these flags. */
export function log(input: string, flags: string[]): string {
  return llc([...flags, "-filetype=null"], input).stderr;
}

/** What clang prints for a C file: its IR to standard output, and any log to standard error. */
export function clang(source: string, flags: string[]) {
  const words = ["-x", "c", "-O2", "-S", "-o", "-", ...flags, "-"];
  const { status, stdout, stderr } = spawnSync("clang-22", words, {
    input: source,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  if (status !== 0) throw new Error(`clang-22 failed:\n${stderr}`);
  return { stdout, stderr };
}

export const X86 = "# RUN: llc -mtriple=x86_64 %s\n";

/** An X86 function that returns a constant. */
export function returning(name: string, value: number): string {
  return mirFunction(name, `%0:gr32 = MOV32ri ${value}\n$eax = COPY %0\nRET 0, $eax`);
}

/** A file with one function of one block. */
export function mirFunction(name: string, body: string): string {
  const lines = body.split("\n").map((line) => `    ${line.trim()}\n`);
  return `---\nname: ${name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n${lines.join("")}...\n`;
}

export interface Range {
  /** Absent for a main range, and for a register unit. */
  lanes?: bigint;
  /** Without value numbers: `[16r,48r)`. */
  segments: string[];
}

/** The ranges of each virtual register (`%7`), and of the units (`W0`) that are live into a block. */
export function liveIntervals(mir: string, flags: string[]): Map<string, Range[]> {
  // llc numbers registers in the order in which it meets them, and a hint may name a later one.
  const unhinted = mir.replaceAll(/preferred-register: '%\d+'/g, "preferred-register: ''");
  const { stderr } = llc([...flags, "-x=mir", "-passes=print<live-intervals>", "-filetype=null"], unhinted);
  const table = stderr.slice(stderr.indexOf("INTERVALS"), stderr.indexOf("RegMasks:"));
  const lines = table.split("\n").filter((line) => line.includes("["));
  return new Map(
    lines.map((line) => [line.split(" ")[0] as string, line.split(/ (?=L[0-9A-F]{16} )/).map(parseRange)]),
  );
}

function parseRange(text: string): Range {
  const mask = text.match(/^L([0-9A-F]{16}) /)?.[1];
  return {
    lanes: mask ? BigInt(`0x${mask}`) : undefined,
    segments: [...text.matchAll(/\[(\w+,\w+):\d+\)/g)].map(([, ends]) => `[${ends})`),
  };
}
