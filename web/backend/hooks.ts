import type { Remote } from "comlink";
import { useEffect, useState } from "react";
import { Connection } from "./connection";
import { type Ask, type Exploration, explore, type Request } from "./explore";
import type { Explorer } from "./model";

const TYPING_PAUSE_MS = 150;

const connection = new Connection();

/** The latest exploration. It is of an earlier request until the backend has something to show for this one. */
export function useExploration(request: Request): Exploration | undefined {
  const [exploration, setExploration] = useState<Exploration>();
  useEffect(() => {
    const superseded = new AbortController();
    const timer = setTimeout(() => {
      // A pass cannot be interrupted, and nobody wants its result any more.
      if (connection.isBusy) connection.stop();
      explore(connection, request, superseded.signal, setExploration);
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  }, [request]);
  return exploration;
}

/** The answer to a memoized question. The previous answer stands until it arrives, so that nothing flickers. */
export function useAnswer<T>(ask: Ask, question: (explorer: Remote<Explorer>) => Promise<T>): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useEffect(() => {
    let isCurrent = true;
    ask(question).then((reply) => isCurrent && setAnswer(reply));
    return () => {
      isCurrent = false;
    };
  }, [ask, question]);
  return answer;
}
