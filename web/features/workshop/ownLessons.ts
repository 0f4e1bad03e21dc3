// The lessons that were opened from a file or a link, so that the list has them and they reopen where they were left.

import { parseStored, storage, useStored } from "../../ui/storage";

export interface OwnLesson {
  title: string;
  /** What an address calls it, which holds the whole file. */
  name: string;
  /** The slug of the step that was last shown. */
  step: string;
}

const KEY = "lanescope-own-lessons";
const MOST = 10;

export function useOwnLessons(): OwnLesson[] {
  return parseStored<OwnLesson[]>(useStored(KEY)) ?? [];
}

/** It takes the place of an earlier version, which has the same title. */
export function rememberLesson(lesson: OwnLesson) {
  const others = (parseStored<OwnLesson[]>(storage.getItem(KEY)) ?? []).filter(({ title }) => title !== lesson.title);
  storage.setItem(KEY, JSON.stringify([lesson, ...others].slice(0, MOST)));
}
