// Every key of the page. The `?` sheet is this table, and each feature binds its own actions by name.
//
// The view follows the state with a delay, since a worker computes it. A key that acts on what is shown therefore
// waits until the view has caught up, so that quick typing does the same as slow typing.

import { useEffectEvent, useLayoutEffect } from "react";
import { flushSync } from "react-dom";

/** `now` goes ahead of keys that wait, `inTurn` follows them, and `onView` also waits for the view. */
type Timing = "now" | "inTurn" | "onView";
type Key = readonly [key: string, description: string, timing: Timing];

export const KEYS = {
  Steps: {
    nextStep: ["]", "Next pass", "inTurn"],
    previousStep: ["[", "Previous pass", "inTurn"],
    nextDecision: [".", "Next decision", "inTurn"],
    previousDecision: [",", "Previous decision", "inTurn"],
    play: ["p", "Play or pause the decisions", "inTurn"],
    nextFinding: ["n", "Next finding", "onView"],
    base: ["b", "Diff the other steps against this one", "onView"],
    skip: ["x", "Switch this pass off or on", "onView"],
    foldSteps: ["u", "Show or fold the unchanged steps", "inTurn"],
    cancel: ["q", "Cancel long work, or run it again", "now"],
  },
  Code: {
    down: ["j", "Next instruction", "onView"],
    up: ["k", "Previous instruction", "onView"],
    register: ["r", "Next register of the instruction", "onView"],
    lane: ["l", "Next lane of the register", "onView"],
    slots: ["d", "Open the instruction into its B, e, r and d slots", "onView"],
    why: ["w", "Why is it live, dead or undefined here?", "inTurn"],
    pin: ["i", "Pin the register", "onView"],
    focus: ["f", "Fold to the register's instructions", "onView"],
    search: ["/", "Search for %26, $x0, 512B or any text", "now"],
    layout: ["v", "Next layout", "inTurn"],
    deselect: ["Escape", "Select nothing; leave a text field", "inTurn"],
  },
  Page: {
    tab: ["g", "Open the inspector, or its next tab", "inTurn"],
    input: ["m", "Edit the input", "now"],
    open: ["o", "Open a file", "now"],
    compare: ["c", "Compare with another run", "now"],
    export: ["e", "Export", "now"],
    share: ["s", "Share", "now"],
    theme: ["t", "Light or dark", "now"],
    keys: ["?", "This sheet", "now"],
  },
} as const satisfies Record<string, Record<string, Key>>;

const BY_ACTION = { ...KEYS.Steps, ...KEYS.Code, ...KEYS.Page };
export type KeyAction = keyof typeof BY_ACTION;
type Handlers = Partial<Record<KeyAction, () => void>>;

export const TEXT_FIELDS = "input[type=text], input[type=search], textarea, [contenteditable]";
const OWN_KEYS = "dialog, [role=dialog], [role=menu]";

const bindings = new Set<() => Handlers>();
const waiting: KeyAction[] = [];
let lateViews = 0;

export function keyOf(action: KeyAction): string {
  return BY_ACTION[action][0];
}

export function useKeys(handlers: Handlers) {
  const latest = useEffectEvent(() => handlers);
  useLayoutEffect(() => {
    const binding = () => latest();
    bindings.add(binding);
    return () => void bindings.delete(binding);
  }, []);
}

/** Holds back the keys that act on the view, for as long as `isLate`. */
export function useKeysWaitWhile(isLate: boolean) {
  useLayoutEffect(() => {
    if (!isLate) return;
    lateViews++;
    return () => {
      lateViews--;
      queueMicrotask(runWaiting);
    };
  }, [isLate]);
}

export function isViewLate(): boolean {
  return lateViews > 0;
}

function handlerOf(action: KeyAction): (() => void) | undefined {
  return [...bindings].map((binding) => binding()[action]).find(Boolean);
}

function runWaiting() {
  for (let action = waiting[0]; action; action = waiting[0]) {
    if (lateViews > 0 && BY_ACTION[action][2] === "onView") return;
    const handler = handlerOf(action);
    waiting.shift();
    // The next key must see what this one did.
    flushSync(() => handler?.());
  }
}

addEventListener("keydown", (event) => {
  const target = event.target as HTMLElement;
  if (event.defaultPrevented && event.key !== "Escape") return;
  if (target.closest(OWN_KEYS)) return;
  // A closed list goes to the entry that starts with what is typed. None starts with a bracket.
  if (target.closest("select") && !"[]".includes(event.key)) return;
  if (target.closest(TEXT_FIELDS)) {
    if (event.key === "Escape") target.blur();
    return;
  }
  // Ctrl+Alt is AltGr, which many keyboards need for a bracket.
  const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  const action = (Object.keys(BY_ACTION) as KeyAction[]).find((name) => keyOf(name) === event.key);
  if (isShortcut || !action) return;
  if (action !== "deselect" && handlerOf(action)) event.preventDefault();
  if (BY_ACTION[action][2] === "now") return handlerOf(action)?.();
  // A key that is held down must not go on acting after its release.
  if (event.repeat && waiting.length > 0) return;
  waiting.push(action);
  runWaiting();
});

// Whoever clicks has stopped waiting for the keys before.
addEventListener("pointerdown", () => waiting.splice(0));
