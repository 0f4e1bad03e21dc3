// What the library promises of its reports. `docs/reports.md` says how each figure comes about.

import type { Options } from "./types.js";

/** Without `function`, a report is on all the functions. */
export type ReportOptions = Pick<Options, "flags" | "function" | "pack">;

/** A function that a report leaves out. */
export interface Skipped {
  name: string;
  reason: string;
}

export interface Counts {
  stores: number;
  reloads: number;
  copies: number;
  recomputations: number;
  /** Their weights, each times the frequency of its block. */
  cost: number;
}

export interface SpillReport {
  /** The costliest first. */
  functions: FunctionSpills[];
  skipped: Skipped[];
}

export interface FunctionSpills extends Counts {
  name: string;
  /** The step whose code is counted. */
  step: string;
  loops: LoopSpills[];
}

/** A loop without the loops inside it, or without a header the code outside all loops. */
export interface LoopSpills extends Counts {
  header: number | undefined;
  depth: number;
  frequency: number;
  /** Such as `sum.c:12`. */
  source: string | undefined;
  sites: Site[];
  pressure: ClassPressure[];
  /** Live through the loop, and not used in it. */
  idleValues: { register: string; class: string; variable: string | undefined }[];
}

export interface Site {
  kind: "reload" | "store" | "recomputation" | "copy";
  block: number;
  text: string;
  source: string | undefined;
  cost: number;
  causes: { sentence: string }[];
}

export interface ClassPressure {
  class: string;
  available: number;
  peak: number;
  at: string | undefined;
  source: string | undefined;
  call: { text: string; source: string | undefined; live: number; preserved: number } | undefined;
  raisedBy: string | undefined;
  byPass: { step: string; peak: number }[];
}

export interface Difference {
  block: string;
  first: string;
  second: string;
}

export interface ReplayReport {
  functions: { name: string; steps: ReplayedStep[] }[];
  skipped: Skipped[];
}

export interface ReplayedStep {
  pass: string;
  isSame: boolean;
  /** The line of the log, and then ours. */
  difference: Difference | undefined;
  /** Why it is not the same, if no line differs. */
  failure: string | undefined;
  /** For a step that is not the same, what our pass is known to leave undone here. */
  caveats: string[];
  /** The flags that the log does not show, and that had to be assumed. */
  assumed: string[];
  /** The known bug of LLVM's without which the step is not the same. */
  bug: { name: string; summary: string } | undefined;
}

export interface ComparisonReport {
  /** By the size of their change in cost. */
  functions: ComparedFunction[];
  onlyInOld: string[];
  onlyInNew: string[];
  skipped: Skipped[];
}

export interface ComparedFunction {
  name: string;
  /** The pass after which the code first differs. */
  firstDifference: string | undefined;
  /** The old line, and then the new. */
  lines: Difference | undefined;
  endsAlike: boolean;
  old: Counts;
  new: Counts;
  steps: { pass: string; old: Counts | undefined; new: Counts | undefined; differs: boolean | undefined }[];
}
