import type { Run } from "../../backend/exploration";
import { usePage } from "../../state/context";
import { lastReachable, replayOf, warningsOf } from "../../state/steps";
import { useKeys } from "../../ui/keys";
import { usePreference } from "../../ui/storage";

/** Binds the brackets. Returns the steps that they stop at, and what they do. */
export function useStepKeys() {
  const { exploration, step, state, show } = usePage();
  const [isFolded] = usePreference("fold-steps");
  const run = exploration?.run;
  const isListed = (index: number, name: string) =>
    !isFolded || index === step?.index || name === state.base || !run || !isUneventful(run, index);
  const listed = run?.plan.steps.flatMap(({ name }, index) => (isListed(index, name) ? [index] : [])) ?? [];

  function move(distance: number) {
    if (!run || !step) return;
    const stops = listed.filter((index) => index <= lastReachable(run));
    const position = Math.max(0, Math.min(stops.indexOf(step.index) + distance, stops.length - 1));
    show({ pass: run.plan.steps[stops[position] as number]?.name });
  }
  useKeys({ nextStep: () => move(1), previousStep: () => move(-1) });
  return { listed, move };
}

/** It changed nothing, or is only an analysis, and there is nothing else to say of it. */
export function isUneventful(run: Run, index: number): boolean {
  const { plan, outcomes, verdicts, comparison } = run;
  const [planned, outcome, verdict] = [plan.steps[index], outcomes[index]?.outcome, verdicts[index]];
  if (!planned || !outcome || index === 0 || planned.origin === "off" || planned.origin === "given") return false;
  if (outcome.failure || outcome.complaints.length > 0 || (verdict && verdict.kind !== "proved")) return false;
  if (index === comparison?.firstDifference || planned.role === "allocator" || planned.role === "rewriter")
    return false;
  if (warningsOf(run, index).length > 0) return false;
  const replayed = replayOf(run, index);
  if (replayed && (!replayed.isSame || replayed.bug)) return false;
  const { added, removed, edited } = outcome.changes;
  return planned.role === "analysis" || added + removed + edited + outcome.decisions === 0;
}
