import { useEffect, useMemo } from "react";
import { isOnlyDumps } from "../../backend/explore";
import { useStable } from "../../backend/hooks";
import { usePage } from "../../state/context";
import { stateOf } from "../../state/state";
import { currentStep, lastReachable } from "../../state/steps";

/** Left to the user after each move, since a listing that has been begun holds up the next question. */
const REST_MS = 60;
/** Until a log's checks have ended and given back their memory, only a step and its neighbours are got ready. */
const WHILE_CHECKING = 3;

/** Has the backend get the other steps' listings ready while it is idle, the nearest first. */
export function usePreparedSteps() {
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
  const frames = useStable(
    useMemo(() => {
      if (!run || !isWanted) return [];
      const viewOf = (pass: string) => stateOf({ source: "", pass, layout, base, focus });
      const steps = run.plan.steps.slice(0, lastReachable(run) + 1).map(({ name }) => currentStep(run, viewOf(name)));
      const distance = (index: number) => Math.abs(index - here - 0.25);
      steps.sort((first, second) => distance(first.index) - distance(second.index));
      return steps.flatMap(({ frame }) => frame ?? []).slice(0, most);
    }, [run, isWanted, most, here, layout, base, focus]),
  );

  const askWhenIdle = run?.askWhenIdle;
  useEffect(() => {
    if (!askWhenIdle || frames.length === 0) return;
    const moved = new AbortController();
    const timer = setTimeout(async () => {
      while (await askWhenIdle((explorer) => explorer.prepare(frames), moved.signal));
    }, REST_MS);
    return () => {
      clearTimeout(timer);
      moved.abort();
    };
  }, [askWhenIdle, frames]);
}
