import type { Ask, Run } from "../backend/explore";
import type { PlannedStep, StepOutcome } from "../backend/model";

/** The step on show. */
export interface Step extends PlannedStep {
  index: number;
  /** Absent while the step has yet to run. */
  outcome: StepOutcome | undefined;
  /** The step whose result to show: a failed step has none, so it shows what it was given. */
  result: number;
  ask: Ask;
}

/** The last step that can be shown. None runs after a failure. */
export function lastReachable({ plan, outcomes }: Run): number {
  return (outcomes.at(-1)?.outcome.failure ? outcomes.length : plan.steps.length) - 1;
}

export function currentStep(run: Run, name: string | undefined): Step {
  const named = run.plan.steps.findIndex((step) => step.name === name);
  const index = Math.min(Math.max(named, 0), lastReachable(run));
  const outcome = run.outcomes[index]?.outcome;
  const result = outcome?.failure ? index - 1 : index;
  return { ...(run.plan.steps[index] as PlannedStep), index, outcome, result, ask: run.ask };
}
