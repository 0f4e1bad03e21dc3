// What the learner has seen and answered, kept in the browser.
//
// The key names the format. Stored progress must keep opening, so a field is never removed or given another meaning.

import { useSyncExternalStore } from "react";

/** A step that has been seen has one. */
export interface Visit {
  /** The ids of the choices that were made. They are graded again on each visit. */
  answer?: string[];
  wasRight?: boolean;
  /** The answer was shown without being given. */
  isShown?: boolean;
}

/** By `LESSON/STEP`. */
export type Progress = Record<string, Visit>;

const KEY = "lanescope-progress-1";
const listeners = new Set<() => void>();
let progress = load();

function load(): Progress {
  try {
    return { ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
  } catch {
    return {};
  }
}

function publish(next: Progress) {
  progress = next;
  for (const listener of listeners) listener();
}

function save(next: Progress) {
  publish(next);
  try {
    localStorage.setItem(KEY, JSON.stringify(next));
  } catch {
    // Storage may be full or denied. Progress then lasts as long as the page.
  }
}

// Another tab's.
addEventListener("storage", ({ key }) => (key === KEY || key === null) && publish(load()));

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function useProgress(): Progress {
  return useSyncExternalStore(subscribe, () => progress);
}

export function placeOf(named: { key: string }, step: { slug: string }): string {
  return `${named.key}/${step.slug}`;
}

export function recordVisit(place: string, visit: Visit = progress[place] ?? {}) {
  save({ ...progress, [place]: visit });
}

export function resetProgress() {
  save({});
}
