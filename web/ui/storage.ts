// Small settings in the browser's storage. Where that is full or denied, they last as long as the page.

import { useSyncExternalStore } from "react";

const unsaved = new Map<string, string>();
const listeners = new Set<() => void>();

export const storage = {
  getItem(key: string): string | null {
    try {
      return unsaved.get(key) ?? localStorage.getItem(key);
    } catch {
      return null;
    }
  },

  setItem(key: string, value: string) {
    try {
      localStorage.setItem(key, value);
      unsaved.delete(key);
    } catch {
      unsaved.set(key, value);
    }
    for (const listener of listeners) listener();
  },
};

function subscribe(listener: () => void) {
  listeners.add(listener);
  addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}

/** The text under `key`, which follows writes from this tab and from others. */
export function useStored(key: string): string | null {
  return useSyncExternalStore(subscribe, () => storage.getItem(key));
}

const PREFERENCES = { "fold-steps": true, "fold-operands": true, "show-reserved": false };

/** A choice about the view that belongs to the reader, and so is in no link. */
export function usePreference(name: keyof typeof PREFERENCES): [isOn: boolean, toggle: () => void] {
  const key = `lanescope-${name}`;
  const stored = useStored(key);
  const isOn = stored === null ? PREFERENCES[name] : stored === "true";
  return [isOn, () => storage.setItem(key, String(!isOn))];
}

/** Nothing if `text` is absent or damaged. */
export function parseStored<T>(text: string | null): T | undefined {
  try {
    return JSON.parse(text ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}
