// Moves the selection through the code from the keyboard.

import type { Line } from "../../backend/model";
import { usePage } from "../../state/context";
import { useKeys } from "../../ui/keys";
import { tokenize } from "../../ui/syntax/tokens";
import { isNamed } from "../lanes/layout";
import { textOf } from "./Row";
import type { Shown } from "./useCodeWindow";

export function useCursorKeys(shown: Shown | undefined, firstVisibleRow: number) {
  const { state, show } = usePage();
  const { lines = [], ribbons = [] } = shown?.window.after ?? {};
  const isStop = (line: Line | undefined) => line?.instruction !== undefined && !line.change.endsWith("From");
  const cursor = lines.findIndex((line) => isStop(line) && line?.instruction === shown?.highlighted[0]);
  const select = (line: Line | undefined) =>
    line?.instruction !== undefined && show({ instructions: [line.instruction] });
  const topmost = () => select(lines.slice(firstVisibleRow - (shown?.window.firstRow ?? 0)).find(isStop));
  const after = (list: string[], item: string | undefined) => list[(list.indexOf(item ?? "") + 1) % list.length];

  useKeys({
    down: () => (cursor < 0 ? topmost() : select(lines.slice(cursor + 1).find(isStop))),
    up: () => (cursor < 0 ? topmost() : select(lines.slice(0, cursor).findLast(isStop))),
    register() {
      const line = lines[cursor];
      const hasRibbon = (name: string) => ribbons.some(({ register }) => register === name);
      const named = tokenize(line ? textOf(line) : "").filter(
        ({ kind, text }) => kind === "register" || hasRibbon(text),
      );
      show({ register: after([...new Set(named.map(({ text }) => text))], state.register) });
    },
    lane() {
      const stripes = ribbons.find((ribbon) => isNamed(ribbon, state.register))?.stripes ?? [];
      const names = stripes.map(({ name }) => name);
      if (names.length > 0) show({ lane: after(names, state.lane), tab: state.tab ?? "why" });
    },
    slots() {
      if (cursor < 0) topmost();
      show({ slots: state.slots && cursor >= 0 ? undefined : true });
    },
    deselect: () => show({ register: undefined, instructions: [], slots: undefined }),
  });
}
