// What the learner has seen and answered, kept in the browser.
//
// The key names the format. Stored progress must keep opening, so a field is never removed or given another meaning.

import { useMemo } from "react";
import { parseStored, storage, useStored } from "../../ui/storage";
import type { LessonStep } from "./lesson";

/** A step that has been seen has one. */
export interface Visit {
  /** The ids of the choices that were last checked. They are graded again on each visit. */
  answer?: string[];
  /** Some answer to the exercise has been right. */
  wasRight?: boolean;
  /** The answer was shown without being given. */
  isShown?: boolean;
  /** The choices of an attempt that has yet to be checked. */
  picks?: string[];
  /** The `fingerprint` of the exercise that all this is about. Release 0.1 stored none. */
  exercise?: string;
}

/** By `LESSON/STEP`. */
export type Progress = Record<string, Visit>;

const KEY = "lanescope-progress-1";

export function useProgress(): Progress {
  const text = useStored(KEY);
  return useMemo(() => parseStored<Progress>(text) ?? {}, [text]);
}

/** Nothing if the step has not been seen. An answer to an earlier version of its exercise does not count. */
export function visitOf(progress: Progress, lessonKey: string, step: LessonStep): Visit | undefined {
  const visit = progress[`${lessonKey}/${step.slug}`];
  return visit?.exercise && visit.exercise !== fingerprint(step) ? {} : visit;
}

export function recordVisit(lessonKey: string, step: LessonStep, changes: Visit = {}) {
  const progress = parseStored<Progress>(storage.getItem(KEY)) ?? {};
  const visit = {
    ...visitOf(progress, lessonKey, step),
    ...changes,
    exercise: step.spec.exercise && fingerprint(step),
  };
  storage.setItem(KEY, JSON.stringify({ ...progress, [`${lessonKey}/${step.slug}`]: visit }));
}

export function resetProgress() {
  storage.setItem(KEY, "{}");
}

/** A hash of all that the right answer depends on, without line numbers and spaces. */
function fingerprint({ program, flags, spec: { exercise, pass, decision } }: LessonStep): string {
  const parts = [program.source.split(/\s+/), program.flags, flags, exercise, pass, decision];
  const text = JSON.stringify(parts, (key, value) => (key === "line" ? undefined : value));
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) >>> 0;
  return hash.toString(36);
}
