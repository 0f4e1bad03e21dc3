// Has every function of the text checked in the background, once the one on screen has been.

import { useEffect, useMemo, useReducer, useState } from "react";
import { type Exploration, jobOfAllFunctions } from "../backend/exploration";
import { useStableJob } from "../backend/hooks";
import { checkFunctions, type FunctionCheck } from "../backend/survey";

const REDRAW_PAUSE_MS = 200;

export interface Survey {
  /** All the functions, in the order of the text. */
  names: string[];
  /** Of those that are done. */
  checks: Map<string, FunctionCheck>;
  isRunning: boolean;
  cancel(): void;
  resume(): void;
}

/** Nothing for a text of one function. Going to another function does not start it again. */
export function useSurvey(exploration: Exploration): Survey | undefined {
  const { functions, pack, isFinished, isCancelled } = exploration;
  const job = useStableJob(jobOfAllFunctions(exploration));
  const subject = useMemo(() => ({ job, checks: new Map<string, FunctionCheck>() }), [job]);
  const [started, start] = useState<{ subject: object; names: string[]; pack: string | Uint8Array }>();
  const [cancelled, setCancelled] = useState<object>();
  const [, redraw] = useReducer((count) => count + 1, 0);

  const tables = job.ownPack ?? pack;
  const work = started?.subject === subject ? started : undefined;
  if (!work && isFinished && tables && functions.length > 1) {
    start({ subject, names: [...new Set(functions)], pack: tables });
    if (isCancelled) setCancelled(subject);
  }

  const isStopped = cancelled === subject;
  useEffect(() => {
    if (!work || isStopped) return;
    const { job, checks } = subject;
    const stopped = new AbortController();
    let isDrawPending = false;
    const draw = () => {
      isDrawPending = false;
      redraw();
    };
    const names = work.names.filter((name) => !checks.has(name));
    checkFunctions(job, work.pack, names, stopped.signal, (name, check) => {
      checks.set(name, check);
      if (!isDrawPending) setTimeout(draw, REDRAW_PAUSE_MS);
      isDrawPending = true;
    });
    return () => stopped.abort();
  }, [work, subject, isStopped]);

  if (functions.length < 2 && !work) return undefined;
  const names = work?.names ?? functions;
  return {
    names,
    checks: subject.checks,
    isRunning: !isStopped && subject.checks.size < names.length && tables !== undefined,
    cancel: () => setCancelled(subject),
    resume: () => setCancelled(undefined),
  };
}
