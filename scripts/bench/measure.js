// Runs the native build, the WebAssembly build and llc on one program, each as a process of its own.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { cargoTargetDirectory } from "../prepare.js";

/** From SSA form to physical registers: the names for `-run-pass`, and those in llc's `-time-passes`. */
export const PASSES = {
  "detect-dead-lanes": "Detect Dead Lanes",
  "init-undef": "Init Undef Pass",
  processimpdefs: "Process Implicit Definitions",
  "unreachable-mbb-elimination": "Remove unreachable machine basic blocks",
  livevars: "Live Variable Analysis",
  "phi-node-elimination": "Eliminate PHI nodes for register allocation",
  twoaddressinstruction: "Two-Address instruction pass",
  slotindexes: "Slot index numbering",
  liveintervals: "Live Interval Analysis",
  "register-coalescer": "Register Coalescer",
  "rename-independent-subregs": "Rename Disconnected Subregister Components",
  greedy: "Greedy Register Allocator",
  virtregrewriter: "Virtual Register Rewriter",
};
const RUN_PASSES = `-run-pass=${Object.keys(PASSES).join(",")}`;

export const NATIVE = join(cargoTargetDirectory(), "release", "lanescope");

const TOOLS = {
  native: { command: [NATIVE, "-threads=1"], timingFlags: ["-time-passes"], readPhases: ourPhases },
  wasm: { command: [process.execPath, join(import.meta.dirname, "wasm.js")], timingFlags: [], readPhases: ourPhases },
  llc: { command: ["llc-22", "-o", "-"], timingFlags: ["-time-passes"], readPhases: llcPhases },
};

const MOST_RUNS = 5;
/** A tool is not run again on a program that has had this long. */
const ENOUGH_SECONDS = 1.5;
/** The exit status of `timeout`. */
const TIMED_OUT = 124;

/**
 * For each tool, its best `seconds`, its peak memory in `bytes`, and its `phases`: seconds by name. Or else a `failure`,
 * so that one program does not cost the figures of the others.
 */
export function measure({ path, flags }, limitSeconds) {
  const wordsOf = (tool) => [...TOOLS[tool].command, path, ...flags, RUN_PASSES];
  const results = Object.keys(TOOLS).map((tool) => [tool, profile(tool, wordsOf(tool), limitSeconds)]);
  // In turns, so that a busy moment does not fall on one tool.
  for (let runs = 1; runs < MOST_RUNS; runs++) {
    for (const [tool, result] of results) {
      if (result.failure || runs * result.seconds > ENOUGH_SECONDS) continue;
      result.seconds = Math.min(result.seconds, succeeded(wordsOf(tool)));
    }
  }
  return Object.fromEntries(results);
}

/** The best time that the checker takes over all that llc's passes do to the program, as one step. */
export function measureCheck({ path, flags }) {
  const allocated = path.replace(/mir$/, "llc.mir");
  succeeded(["llc-22", path, ...flags, RUN_PASSES, "-o", allocated]);
  return best([NATIVE, "check", ...flags, path, allocated]);
}

/** The best time of llc for these passes on the program. */
export function measureLlc({ path, flags }, passes) {
  return best([...TOOLS.llc.command, path, ...flags, `-run-pass=${passes.join(",")}`]);
}

/** The best time of the library on the program, and of a Node process that does nothing. */
export function measureLibrary({ path, flags }) {
  return { library: best([...TOOLS.wasm.command, path, ...flags]), node: best([process.execPath, "--eval", ""]) };
}

function best(words) {
  return Math.min(...Array.from({ length: MOST_RUNS }, () => succeeded(words)));
}

/** The best seconds that the native command and llc report for the scheduler, once the intervals are there. */
export function measureScheduler({ path, flags }) {
  const best = (tool, secondsIn) => {
    const words = [...TOOLS[tool].command, path, ...flags, "-run-pass=liveintervals,machine-scheduler", "-time-passes"];
    const times = [];
    while (times.length < MOST_RUNS && times.length * Math.min(...times, ENOUGH_SECONDS) < ENOUGH_SECONDS) {
      const { stderr } = timed(words);
      times.push(secondsIn(stderr));
      if (times.at(-1) === undefined) throw new Error(`${tool} reported no time for the scheduler:\n${stderr}`);
    }
    return Math.min(...times);
  };
  return {
    native: best("native", (report) => ourPhases(report)["machine-scheduler"]),
    llc: best("llc", (report) => llcPhases(report, { scheduler: "Machine Instruction Scheduler" }).scheduler),
  };
}

/** The seconds that a command takes, which must succeed. */
function succeeded(words) {
  const { status, seconds, stderr } = timed(words);
  if (status !== 0) throw new Error(`${words.join(" ")} ended with status ${status}:\n${stderr}`);
  return seconds;
}

function timed([program, ...words]) {
  const start = performance.now();
  const { status, stderr, error } = spawnSync(program, words, {
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (error) throw error;
  return { status, stderr, seconds: (performance.now() - start) / 1000 };
}

function profile(tool, words, limitSeconds) {
  const { timingFlags, readPhases } = TOOLS[tool];
  const watchers = ["time", "--format=peak %M", "timeout", String(limitSeconds)];
  const { status, stderr, seconds } = timed([...watchers, ...words, ...timingFlags]);
  if (status === TIMED_OUT) return { failure: `over ${limitSeconds} s` };
  if (status !== 0) {
    console.error(`${words.join(" ")} failed:\n${stderr.slice(0, 2000)}`);
    // llc crashes on some shapes, which is a result. A failure of ours is a fault.
    if (tool !== "llc") process.exitCode = 1;
    return { failure: "fails" };
  }
  const phases = readPhases(stderr);
  const missing = [...Object.keys(PASSES), "print"].find((name) => phases[name] === undefined);
  if (missing) throw new Error(`${tool} reported no time for ${missing}`);
  return { seconds, bytes: 1024 * stderr.match(/^peak (\d+)$/m)[1], phases: { ...phases, all: seconds } };
}

function ourPhases(report) {
  return Object.fromEntries([...report.matchAll(/^(\d+\.\d+) (\S+)$/gm)].map(([, seconds, name]) => [name, +seconds]));
}

function llcPhases(report, passes = PASSES) {
  // The wall time is the last column before the name. A pass that runs again is listed as "Name #2".
  const rows = [...report.matchAll(/(\d+\.\d+) \( *[\d.]+%\) +([A-Z].*?)(?: #\d+)?$/gm)];
  const total = (title) => {
    const runs = rows.filter(([, , name]) => name === title);
    return runs.length > 0 ? runs.reduce((sum, [, seconds]) => sum + Number(seconds), 0) : undefined;
  };
  const titles = Object.entries({ ...passes, print: "MIR Printing Pass" });
  return Object.fromEntries(titles.map(([name, title]) => [name, total(title)]));
}
