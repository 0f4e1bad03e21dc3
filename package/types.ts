// What the library promises. The backend's generated types follow the page's needs, and assume a browser's globals.

export interface Options {
  /** The words of a command line: `["-mtriple=aarch64", "-stop-after=greedy"]`. */
  flags?: readonly string[];
  /** The function to run. Without it, the text's first. */
  function?: string;
  /** A second text. Its function is then the only step, made by some other compiler. */
  after?: string;
  /** A pack made by the extractor, in place of the built-in one. */
  pack?: Uint8Array;
}

/** One function, taken through its passes. */
export interface Run {
  readonly triple: string;
  readonly function: string;
  /** Every function of the text. */
  readonly functions: readonly string[];
  /** What was assumed, repaired or ignored. */
  readonly notes: readonly Diagnostic[];
  /** The first is the input. No pass runs after one that failed, but a log goes on after a dump that cannot be read. */
  readonly steps: readonly Step[];
  /** Throws if there is no step of this name. */
  step(name: string): Step;
  /** The function after the last step. Throws if that step failed. */
  mir(): string;
  /** Releases the run's memory now, and not at some later garbage collection. Its methods then throw. */
  free(): void;
}

export interface Step {
  /** As for `-stop-after`: a pass's second run is `virtregrewriter,1`. */
  readonly name: string;
  /** Counted in lines. */
  readonly changes: { added: number; removed: number; edited: number; moved: number };
  readonly milliseconds: number;
  /** Why the step has no result. */
  readonly failure: string | undefined;
  /** What `llc` would do around this step that Lanescope does not. */
  readonly caveat: string | undefined;
  /** The function after this step, as a file that `llc` reads. */
  mir(): string;
  decisions(): Decision[];
  /** The live interval of `%7` or `$x0` after this step, if the code names it then. */
  interval(register: string): Interval | undefined;
  /** The checker's verdict. The input has none, and nor has an allocator, which is judged with its rewriter. */
  check(): Verdict | undefined;
}

export interface Decision {
  kind: string;
  sentence: string;
  registers: string[];
}

export interface Interval {
  register: string;
  class: string | undefined;
  assignment: string | undefined;
  /** The main range and then each subrange; for a physical register, the range of each unit. */
  ranges: Range[];
}

export interface Range {
  /** The subregisters or the unit. Empty for a main range. */
  name: string;
  /** A lane mask in hexadecimal, since a number cannot hold its 64 bits. */
  lanes: string | undefined;
  /** As LLVM prints it. */
  notation: string;
}

export interface Verdict {
  /** `tested` is for generic MIR that is right on samples of its inputs. */
  kind: "proved" | "tested" | "undecided" | "findings";
  /** How it was proved or tested, why it is undecided, or which steps the findings blame. */
  detail: string | undefined;
  findings: Finding[];
}

export interface Finding {
  sentence: string;
  register: string | undefined;
  /** The blocks from the cause to the effect. */
  path: string[];
}

export interface Diagnostic {
  message: string;
  /** Absent if it is about the flags or the whole text. Lines and columns count from one. */
  place: { line: number; column: number; isInAfter: boolean } | undefined;
}
