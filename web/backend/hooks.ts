import type { Remote } from "comlink";
import { useEffect, useMemo, useState } from "react";
import type { State } from "../app/state";
import { fetchAsset } from "./assets";
import { Connection } from "./connection";
import { type Ask, type Exploration, explore, type Job } from "./explore";
import type { Explorer } from "./model";

const TYPING_PAUSE_MS = 150;
const REDRAW_PAUSE_MS = 80;

const connection = new Connection();
const fetchPack = async (name: string) => new Uint8Array(await (await fetchAsset(name)).arrayBuffer());

/** The latest exploration. It is stale until the backend has something to show for this state. */
export function useExploration({ source, after, pack, flags, function: name, skip, resume, compare, typing }: State) {
  const [exploration, setExploration] = useState<Exploration>();
  const [attempts, setAttempts] = useState(0);
  const request = useStable({ flags, function: name, skip, resume, compare });
  // biome-ignore lint/correctness/useExhaustiveDependencies: another attempt is another job.
  const job: Job = useMemo(
    () => ({ source, request: { ...request, after }, ownPack: pack?.bytes }),
    [source, request, after, pack, attempts],
  );

  // biome-ignore lint/correctness/useExhaustiveDependencies: `typing` says only how the job came about.
  useEffect(() => {
    const superseded = new AbortController();
    // Steps and verdicts come in dozens, and drawing the page for each would take longer than computing them.
    let latest: Exploration;
    let pause: ReturnType<typeof setTimeout> | undefined;
    const draw = () => {
      clearTimeout(pause);
      pause = undefined;
      if (!superseded.signal.aborted) setExploration(latest);
    };
    const publish = (news: Exploration) => {
      latest = news;
      if (news.isFinished) draw();
      else pause ??= setTimeout(draw, REDRAW_PAUSE_MS);
    };
    const start = () => {
      // A pass cannot be interrupted, and nobody wants its result any more.
      if (connection.isBusy) connection.stop();
      explore({ connection, fetchPack }, job, superseded.signal, publish);
    };
    const timer = setTimeout(start, typing ? TYPING_PAUSE_MS : 0);
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  }, [job]);
  return { exploration, isStale: exploration?.job !== job, retry: () => setAttempts(attempts + 1) };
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
export function useAnswer<T>(
  ask: Ask,
  about: unknown,
  question: (explorer: Remote<Explorer>) => Promise<T>,
): T | undefined {
  const [answer, setAnswer] = useState<T>();
  const subject = useStable(about);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `subject` stands for the question.
  useEffect(() => {
    let isCurrent = true;
    ask(question).then((reply) => isCurrent && setAnswer(reply));
    return () => {
      isCurrent = false;
    };
  }, [ask, subject]);
  return answer;
}
