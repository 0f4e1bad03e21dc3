// Moves the selection through the code from the keyboard.

import type { Line } from "../../backend/model";
import { usePage } from "../../state/context";
import { useKeys } from "../../ui/keys";
import { tokenize } from "../../ui/syntax/tokens";
import type { Shown } from "./useCodeWindow";

export function useCursorKeys(shown: Shown | undefined, firstVisibleRow: number) {
  const { state, show } = usePage();
  const lines = shown?.window.after.lines ?? [];
  const isStop = (line: Line | undefined) => line?.instruction !== undefined && line.change !== "editedFrom";
  const cursor = lines.findIndex((line) => isStop(line) && line?.instruction === shown?.highlighted[0]);
  const select = (line: Line | undefined) =>
    line?.instruction !== undefined && show({ instructions: [line.instruction] });
  const hasRibbon = (name: string) => shown?.window.after.ribbons.some(({ register }) => register === name);
  const topmost = () => select(lines.slice(firstVisibleRow - (shown?.window.firstRow ?? 0)).find(isStop));

  useKeys({
    down: () => (cursor < 0 ? topmost() : select(lines.slice(cursor + 1).find(isStop))),
    up: () => (cursor < 0 ? topmost() : select(lines.slice(0, cursor).findLast(isStop))),
    register() {
      const tokens = tokenize(lines[cursor]?.pieces.map(({ text }) => text).join("") ?? "");
      const registers = [
        ...new Set(tokens.filter(({ kind, text }) => kind === "register" || hasRibbon(text)).map(({ text }) => text)),
      ];
      show({ register: registers[(registers.indexOf(state.register ?? "") + 1) % registers.length] });
    },
    slots() {
      if (cursor < 0) topmost();
      show({ slots: state.slots && cursor >= 0 ? undefined : true });
    },
    deselect: () => show({ register: undefined, instructions: [], slots: undefined }),
  });
}
