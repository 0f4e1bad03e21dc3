// Works out what to show of a run from the state.

import type { Ask, Run } from "../backend/exploration";
import type {
  FindingView,
  Frame,
  Moment,
  Plan,
  PlannedStep,
  ReplayedStep,
  StepOutcome,
  VerdictView,
  WarningView,
} from "../backend/model";
import { ALLOCATORS } from "./flags";
import type { State } from "./state";

/** The step on show. */
export interface Step extends PlannedStep {
  index: number;
  /** Absent while the step has yet to run. */
  outcome: StepOutcome | undefined;
  verdict: VerdictView | undefined;
  /** What to show of it. A failed step has no result, so it shows what it was given. Absent until it can be shown. */
  frame: Frame | undefined;
  /** The end of the frame's diff. */
  moment: Moment | undefined;
  /** Of the panes: what the diff starts from, and what it leads to. */
  headings: [string, string];
  ask: Ask;
}

/** The last step that can be shown. None of our passes runs after a failure. */
export function lastReachable({ plan, outcomes, isCancelled }: Run): number {
  const hasStopped = outcomes.at(-1)?.outcome.failure && plan.steps[outcomes.length - 1]?.origin !== "llc";
  if (!hasStopped && !isCancelled) return plan.steps.length - 1;
  // A dump needs no step before it.
  const lastDump = plan.steps.findLastIndex(({ origin }) => origin === "llc");
  return Math.max(outcomes.length - 1, lastDump);
}

export function currentStep(run: Run, state: State): Step {
  const { plan, outcomes, verdicts, comparison, ask } = run;
  const named = indexOfStep(plan, state.pass);
  const unnamed = comparison?.firstDifference ?? (plan.steps[1]?.origin === "given" ? 1 : 0);
  const index = Math.min(named >= 0 ? named : unnamed, lastReachable(run));
  const planned = plan.steps[index] as PlannedStep;
  const outcome = outcomes[index]?.outcome;
  const verdict = verdicts[index];

  // A dump is parsed on demand, so it need not wait for those before it.
  const canShow = (step: number) => step < outcomes.length || plan.steps[step]?.origin === "llc";
  const decisions =
    state.decision !== undefined && state.decision < (outcome?.decisions ?? 0) ? state.decision : undefined;
  const other = comparison?.steps[index];
  const base = indexOfStep(plan, state.base);
  const hasBase = base >= 0 && base !== index && canShow(base) && !outcomes[base]?.outcome.failure;
  const finding = decisions === undefined && verdict?.findings.length ? (state.finding ?? 0) : undefined;

  const opened = state.slots ? state.instructions[0] : undefined;
  const frame: Frame = {
    step: index,
    layout: state.layout ?? "unified",
    decisions,
    finding,
    focus: state.focus,
    opened,
  };
  const title = planned.origin === "given" ? "the step" : planned.name;
  const result =
    decisions === undefined
      ? `After ${title}`
      : `In ${planned.name}, after ${decisions} of ${outcome?.decisions} decisions`;
  let headings: Step["headings"] = [`Before ${title}`, index === 0 ? "Input" : result];
  if (outcome?.failure && decisions === undefined) {
    const given = outcomes.findLastIndex(({ outcome }, step) => step < index && !outcome.failure);
    Object.assign(frame, { step: given, layout: "plain" });
    headings = ["", headings[0]];
  } else if (other) {
    Object.assign(frame, { otherStep: other.step, layout: "sideBySide" });
    const [theirs, ours] = runNames(plan);
    headings = [`${theirs}, after ${other.name}`, `${ours}, ${result.charAt(0).toLowerCase()}${result.slice(1)}`];
  } else if (hasBase) {
    frame.base = base;
    headings[0] = base === 0 ? "Input" : `After ${state.base}`;
  } else if (index === 0) {
    frame.layout = "plain";
  }
  const moment = { step: frame.step, decisions };
  return {
    ...planned,
    index,
    outcome,
    verdict,
    headings,
    ask,
    ...(canShow(index) ? { frame, moment } : { frame: undefined, moment: undefined }),
  };
}

/** The position of the step of that name. If the name is another allocator's, that of ours in the same round. */
export function indexOfStep({ steps }: Plan, name: string | undefined): number {
  const exact = steps.findIndex((step) => step.name === name);
  if (exact >= 0 || name === undefined) return exact;
  const [pass = "", round] = name.split(",");
  const allocators = Object.values(ALLOCATORS);
  // The fast allocator is its own rewriter.
  if (!allocators.includes(pass) && pass !== "virtregrewriter") return -1;
  const namesakes = allocators.map((allocator) => (round ? `${allocator},${round}` : allocator));
  return steps.findIndex((step) => namesakes.includes(step.name));
}

/** The finding that the step's frame draws. */
export function drawnFinding({ frame, verdict }: Step): FindingView | undefined {
  return frame?.finding === undefined ? undefined : verdict?.findings[frame.finding];
}

/** What to call the other run of a comparison, and the one whose steps are listed. */
export function runNames(plan: Plan | undefined): [string, string] {
  return plan?.comparesLogs ? ["Old log", "New log"] : ["Other run", "This run"];
}

/** The replay that covers the step. An allocator and its rewriter have the same. */
export function replayOf(run: Run | undefined, index: number): ReplayedStep | undefined {
  return run?.replayed?.find(({ steps: [first, last] }) => first <= index && index <= last);
}

/** What the pass and the checker have to say of a step, short of a finding. */
export function warningsOf({ outcomes, verdicts }: Run, index: number): WarningView[] {
  return [...(outcomes[index]?.outcome.warnings ?? []), ...(verdicts[index]?.warnings ?? [])];
}

export function isScheduler({ name }: PlannedStep): boolean {
  return name.split(",")[0] === "machine-scheduler";
}
