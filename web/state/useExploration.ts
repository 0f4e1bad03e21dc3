// Keeps the backend at work on the present state.

import { useEffect, useMemo, useRef, useState } from "react";
import { blankExploration, type Exploration } from "../backend/exploration";
import { explore } from "../backend/explore";
import { useStable } from "../backend/hooks";
import { type Job, Workers } from "../backend/workers";
import type { State } from "./state";

const TYPING_PAUSE_MS = 150;
const REDRAW_PAUSE_MS = 80;

const workers = new Workers();

/** An exploration, with the ways to stop and to repeat the work on the present state. */
export interface Steered extends Exploration {
  cancel?(): void;
  retry?(): void;
}

/** The latest exploration. It is stale until the backend has something to show for this state. */
export function useExploration(state: State) {
  const { source, after, pack, flags, function: name, skip, resume, compare, typing, pass } = state;
  const [attempts, setAttempts] = useState(0);
  const request = useStable({ flags, function: name, skip, resume, compare });
  // biome-ignore lint/correctness/useExhaustiveDependencies: another attempt is another job.
  const job: Job = useMemo(
    () => ({ source, request: { ...request, after }, ownPack: pack?.bytes }),
    [source, request, after, pack, attempts],
  );
  const [drawn, setDrawn] = useState(() => blankExploration({ ...job }));
  const cancel = useRef<() => void>(undefined);

  // biome-ignore lint/correctness/useExhaustiveDependencies: `typing` and `pass` say only how soon to start and to draw.
  useEffect(() => {
    const superseded = new AbortController();
    // Steps and verdicts come in dozens, and drawing the page for each would take longer than computing them.
    let latest: Exploration | undefined;
    let pause: ReturnType<typeof setTimeout> | undefined;
    const draw = () => {
      clearTimeout(pause);
      pause = undefined;
      if (latest && !superseded.signal.aborted) setDrawn(latest);
    };
    const publish = (news: Exploration) => {
      const isAwaited = news.isFinished || (hasReached(news, pass) && !hasReached(latest, pass));
      latest = news;
      if (isAwaited) draw();
      else pause ??= setTimeout(draw, REDRAW_PAUSE_MS);
    };
    const start = () => {
      cancel.current = explore(workers, job, superseded.signal, publish);
    };
    const timer = setTimeout(start, typing ? TYPING_PAUSE_MS : 0);
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  }, [job]);

  const exploration = useMemo(
    () => ({ ...drawn, cancel: () => cancel.current?.(), retry: () => setAttempts((count) => count + 1) }),
    [drawn],
  );
  return { exploration, isStale: drawn.job !== job, retry: exploration.retry };
}

function hasReached(exploration: Exploration | undefined, pass: string | undefined): boolean {
  const run = exploration?.run;
  return run !== undefined && run.plan.steps.findIndex(({ name }) => name === pass) < run.outcomes.length;
}
