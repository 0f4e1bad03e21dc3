import type { Remote } from "comlink";
import { useEffect, useMemo, useRef, useState } from "react";
import type { State } from "../app/state";
import { type Ask, blankExploration, type Exploration } from "./exploration";
import { explore } from "./explore";
import type { Explorer } from "./model";
import type { Task } from "./runner";
import { type Job, Workers } from "./workers";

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

/** The same object for as long as the data is the same. */
export function useStable<T>(data: T): T {
  const text = JSON.stringify(data);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `text` stands for the data.
  return useMemo(() => data, [text]);
}

/**
 * The answer to a question, asked again whenever `about`, the plain data that it depends on, changes. The previous
 * answer stands until the next arrives, so that nothing flickers.
 */
export function useAnswer<T>(ask: Ask, about: unknown, question: Task<T>): T | undefined {
  const [answer, setAnswer] = useState<T>();
  const subject = useStable(about);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `subject` stands for the question.
  useEffect(() => {
    const outdated = new AbortController();
    ask(question, outdated.signal).then((reply) => outdated.signal.aborted || setAnswer(reply));
    return () => outdated.abort();
  }, [ask, subject]);
  return answer;
}

/** A long list is fetched in whole pages of this many items. */
const PAGE_LENGTH = 32;

/** Looks up the items of a long list that are on screen. One that has yet to arrive is absent. */
export function useSlice<T>(
  ask: Ask,
  about: unknown,
  onScreen: { index: number }[],
  question: (explorer: Remote<Explorer>, start: number, end: number) => Promise<T[]>,
): (index: number) => T | undefined {
  const pageOf = (item: { index: number } | undefined) => Math.floor((item?.index ?? 0) / PAGE_LENGTH);
  const start = Math.max(0, pageOf(onScreen[0]) - 1) * PAGE_LENGTH;
  const end = (pageOf(onScreen.at(-1)) + 2) * PAGE_LENGTH;
  const slice = useAnswer(ask, [about, start, end], async (explorer) => ({
    start,
    items: await question(explorer, start, end),
  }));
  return (index) => slice?.items[index - slice.start];
}
