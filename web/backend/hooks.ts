import type { Remote } from "comlink";
import { useEffect, useMemo, useState } from "react";
import type { Ask } from "./exploration";
import type { Explorer } from "./model";
import type { Task } from "./runner";
import type { Job } from "./workers";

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
  return useReply(ask, about, question).answer;
}

/** As `useAnswer`, for a control that acts on the answer: nothing while that is of an earlier question. */
export function useFreshAnswer<T>(ask: Ask, about: unknown, question: Task<T>): T | undefined {
  const { answer, isFresh } = useReply(ask, about, question);
  return isFresh ? answer : undefined;
}

export function useReply<T>(ask: Ask, about: unknown, question: Task<T>): { answer?: T; isFresh: boolean } {
  const [reply, setReply] = useState<{ ask: Ask; subject: unknown; answer: T }>();
  const subject = useStable(about);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `subject` stands for the question.
  useEffect(() => {
    const outdated = new AbortController();
    ask(question, outdated.signal).then((answer) => outdated.signal.aborted || setReply({ ask, subject, answer }));
    return () => outdated.abort();
  }, [ask, subject]);
  return { answer: reply?.answer, isFresh: reply?.ask === ask && reply.subject === subject };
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

/** The same object for as long as it has the same texts, pack and options. The texts are too long for `useStable`. */
export function useStableJob({ source, ownPack, request: { after, ...rest } }: Job): Job {
  const options = useStable(rest);
  return useMemo(() => ({ source, ownPack, request: { ...options, after } }), [source, ownPack, options, after]);
}
