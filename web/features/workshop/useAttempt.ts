// The learner's work on one step's exercise.

import { useState } from "react";
import { useStable } from "../../backend/hooks";
import type { LessonStep } from "./lesson";
import { recordVisit, useProgress, type Visit, visitOf } from "./progress";

export interface Attempt {
  /** The choices so far. */
  picks: string[];
  /** What is to be graded, once it has been checked. It is empty if the answer was only shown. */
  answer: string[] | undefined;
  isShown: boolean;
  pick(picks: string[]): void;
  check(answer: string[]): void;
  reveal(): void;
  tryAgain(): void;
  markRight(): void;
}

/** On a projector every step starts unanswered, and nothing is stored: a rehearsal must not show the class the answers. */
export function useAttempt(lessonKey: string, step: LessonStep, isProjected: boolean): Attempt {
  const stored = visitOf(useProgress(), lessonKey, step);
  const [local, setLocal] = useState<{ step: LessonStep; isProjected: boolean; visit: Visit; isRetrying?: boolean }>();
  const here = local?.step === step && local.isProjected === isProjected ? local : undefined;
  if (local && !here) setLocal(undefined);
  const visit = (isProjected ? here?.visit : stored) ?? {};

  function change(changes: Visit, isRetrying = false) {
    setLocal({ step, isProjected, visit: { ...visit, ...changes }, isRetrying });
    if (!isProjected) recordVisit(lessonKey, step, changes);
  }

  // Trying again hides the last answer, but only a new one replaces it.
  const isOpen = here?.isRetrying || Boolean(visit.picks?.length);
  const given = visit.isShown ? [] : visit.answer;
  return {
    picks: visit.picks ?? [],
    answer: useStable(isOpen ? undefined : given),
    isShown: Boolean(visit.isShown),
    pick: (picks) => change({ picks }, true),
    check: (answer) => change({ answer, picks: undefined, isShown: undefined }),
    reveal: () => change({ isShown: true, picks: undefined }),
    tryAgain: () => change({}, true),
    markRight: () => visit.wasRight || change({ wasRight: true }),
  };
}
