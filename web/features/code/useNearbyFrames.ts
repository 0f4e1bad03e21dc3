import { useMemo } from "react";
import { isOnlyDumps } from "../../backend/explore";
import type { Frame } from "../../backend/model";
import { usePage } from "../../state/context";
import { stateOf } from "../../state/state";
import { currentStep, lastReachable } from "../../state/steps";

/** Until a log's checks have ended and given back their memory, only a step and its neighbours are got ready. */
const WHILE_CHECKING = 3;

/** The frames of the steps that are worth getting ready now: the one on show, and then the nearest first. */
export function useNearbyFrames(): Frame[] {
  const { exploration, state, step } = usePage();
  const { layout, base, focus, decision } = state;
  const run = exploration?.run;
  const here = step?.index ?? 0;
  // After a crash, the same listing would bring the backend down at every move.
  const isSound = exploration?.restarts.length === 0;
  // The passes and their checks go first.
  const isIdle = exploration?.isFinished || (run && isOnlyDumps(exploration.job, run.plan));
  const isWanted = decision === undefined && isSound && isIdle;
  const most = exploration?.isFinished ? undefined : WHILE_CHECKING;
  return useMemo(() => {
    if (!run || !isWanted) return [];
    const viewOf = (pass: string) => stateOf({ source: "", pass, layout, base, focus });
    const steps = run.plan.steps.slice(0, lastReachable(run) + 1).map(({ name }) => currentStep(run, viewOf(name)));
    const distance = (index: number) => Math.abs(index - here - 0.25);
    steps.sort((first, second) => distance(first.index) - distance(second.index));
    return steps.flatMap(({ frame }) => frame ?? []).slice(0, most);
  }, [run, isWanted, most, here, layout, base, focus]);
}
