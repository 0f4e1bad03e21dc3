// What is known of a text so far.

import type {
  Comparison,
  Note,
  OtherFinding,
  Plan,
  Problem,
  ReplayedStep,
  Switch,
  TargetChoice,
  TimedOutcome,
  VerdictView,
} from "./model";
import type { Task } from "./runner";
import type { Job } from "./workers";

/**
 * Puts a question about the steps that have run. Questions take turns, so none may wait for another. No answer comes
 * once the job is superseded, if the question crashes the backend, or if `signal` aborts before its turn.
 */
export type Ask = <T>(question: Task<T>, signal?: AbortSignal) => Promise<T>;

export interface Run {
  plan: Plan;
  /** One for each step that has run so far. */
  outcomes: TimedOutcome[];
  /** By step. The input has none, and nor has an allocator that is checked with its rewriter. */
  verdicts: (VerdictView | undefined)[];
  comparison?: Comparison;
  /** Those of the comparison's other run, once all its steps have been checked. */
  otherFindings?: OtherFinding[];
  /** Of a log: how our passes fare on its steps. It comes last of all. */
  replayed?: ReplayedStep[];
  /** No more steps will run. */
  isCancelled?: boolean;
  ask: Ask;
  /** For what nobody is waiting for yet. */
  askWhenIdle: Ask;
}

/** A crash that a new worker got over, by leaving its task out. */
export interface Restart {
  /** "running greedy". */
  task: string;
  cause: string;
  pass?: string;
}

export interface Exploration {
  job: Job;
  targets: TargetChoice[];
  switches: Switch[];
  /** How much of a long log has been looked through. */
  progress?: number;
  pack?: string;
  /** The targets that fit, where the text does not say which it is for. */
  candidates?: TargetChoice[];
  triple?: string;
  functions: string[];
  functionName?: string;
  problems: Problem[];
  notes: Note[];
  run?: Run;
  restarts: Restart[];
  /** Why the backend could not open the text at all: a bug of ours, a lack of memory, or a failed download. */
  crash?: string;
  isCancelled?: boolean;
  /** All this was recorded when the page was built, and the backend is still on its way. */
  isRecorded?: boolean;
  isFinished: boolean;
}

export function blankExploration(job: Job): Exploration {
  return { job, targets: [], switches: [], functions: [], problems: [], notes: [], restarts: [], isFinished: false };
}

/** The job of the text whose functions are on screen, without the choice of one. Of two logs, that is the new one. */
export function jobOfAllFunctions({ job: { source, ownPack, request }, run }: Exploration): Job {
  const { flags, skip, after } = request;
  if (run?.plan.comparesLogs && after) return { source: after, ownPack, request: { flags, skip } };
  return { source, ownPack, request: { flags, skip, after } };
}
