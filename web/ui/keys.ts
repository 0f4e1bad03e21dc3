// Every key of the page. The `?` sheet is this table, and each feature binds its own actions by name.

import { useEffect, useEffectEvent } from "react";

export const KEYS = {
  Steps: {
    nextStep: ["]", "Next pass"],
    previousStep: ["[", "Previous pass"],
    nextDecision: [".", "Next decision"],
    previousDecision: [",", "Previous decision"],
    play: ["p", "Play or pause the decisions"],
    nextFinding: ["n", "Next finding"],
    base: ["b", "Diff the other steps against this one"],
    skip: ["x", "Switch this pass off or on"],
    foldSteps: ["u", "Fold the passes that changed nothing"],
    cancel: ["q", "Cancel long work, or run it again"],
  },
  Code: {
    down: ["j", "Next instruction"],
    up: ["k", "Previous instruction"],
    register: ["r", "Next register of the instruction"],
    slots: ["d", "Open the instruction into its B, e, r and d slots"],
    why: ["w", "Why is it live, dead or undefined here?"],
    pin: ["i", "Pin the register"],
    focus: ["f", "Fold to the register's instructions"],
    search: ["/", "Search for %26, $x0, 512B or any text"],
    layout: ["v", "Next layout"],
    deselect: ["Escape", "Select nothing; leave a text field"],
  },
  Page: {
    tab: ["g", "Next tab of the inspector"],
    input: ["m", "Go to the MIR input"],
    open: ["o", "Open a file"],
    compare: ["c", "Compare with another run"],
    export: ["e", "Export"],
    share: ["s", "Share"],
    theme: ["t", "Light or dark"],
    keys: ["?", "This sheet"],
  },
} as const;

const BY_ACTION = { ...KEYS.Steps, ...KEYS.Code, ...KEYS.Page };
type Handlers = Partial<Record<keyof typeof BY_ACTION, () => void>>;

export function useKeys(handlers: Handlers) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    if (target.closest("dialog, [popover]")) return;
    if (target.closest("input[type=text], input[type=search], textarea, [contenteditable]")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    // Ctrl+Alt is AltGr, which many keyboards need for a bracket.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    const action = (Object.keys(handlers) as (keyof Handlers)[]).find((name) => BY_ACTION[name][0] === event.key);
    if (isShortcut || !action) return;
    if (event.key !== "Escape") event.preventDefault();
    handlers[action]?.();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
