// Shortens a line to the room that it has by folding away what matters least, so that the rest is not cut off.

import type { Piece } from "../../backend/model";

export interface Part extends Piece {
  /** `dots` takes one column, and `hidden` none. */
  fold?: "dots" | "hidden";
}

/** It is on nearly every allocated register, and has no bearing on liveness. */
const RENAMABLE = /renamable /g;
/** In the order in which they are folded. */
const DETAILS = [
  /(?<=:: )\(.*/g,
  /\/\*.*?\*\/|(?<=debug-location )!.*?(?= ::|$)|(?<=CustomRegMask)\(.*?\)|(?<=%bb\.\d+)\(0x\w+\)/g,
  /, (?:implicit|debug-)[^,]*?(?=,| ::|$)/g,
  /%subreg\.|\bkilled /g,
  /(?<=[%$][\w.]+:)[a-z]\w{2,}/g,
];
const OPERAND = /(?:, |(?<=[A-Z]\w* )(?!=))[^,=]*?(?=,| ::|$)/g;

/** What the step changed, and an operand that names `register`, are the last to be folded. */
export function foldLine(pieces: Piece[], columns: number, register?: string, hidesRenamable = false): Part[] {
  const text = pieces.map((piece) => piece.text).join("");
  if (text.length <= columns && !hidesRenamable) return pieces;
  const changed = ([] as boolean[]).concat(...pieces.map((piece) => Array(piece.text.length).fill(piece.changed)));
  const folds = Array<Part["fold"]>(text.length).fill(undefined);
  const spansOf = (pattern: RegExp) =>
    [...text.matchAll(pattern)].map(({ index, 0: { length } }) => ({ start: index, end: index + length }));

  for (const { start, end } of spansOf(RENAMABLE)) folds.fill("hidden", start, end);
  let kept = changed.map((isChanged, index) => isChanged && !folds[index]);
  for (const { 0: name, index } of text.matchAll(/[%$]\w+/g)) if (name === register) kept[index] = true;

  const takesColumn = (index: number) => !folds[index] || (folds[index] === "dots" && folds[index - 1] !== "dots");
  function widthBetween(start: number, end: number): number {
    let width = 0;
    for (let index = start; index < end; index++) if (takesColumn(index)) width++;
    return width;
  }
  /** Folds from the right, until the text before `limit` fits. */
  function foldToFit(pattern: RegExp, limit: number) {
    let width = widthBetween(0, limit);
    if (width <= columns) return;
    for (const { start, end } of spansOf(pattern).reverse()) {
      if (width <= columns) return;
      if (end > limit || kept.slice(start, end).includes(true)) continue;
      // The dots may merge with those just after them.
      const affected = Math.min(end + 1, limit);
      width -= widthBetween(start, affected);
      folds.fill("dots", start, end);
      width += widthBetween(start, affected);
    }
  }
  for (const pattern of DETAILS) foldToFit(pattern, text.length);
  // If that is not enough, details after the first change go too, and their dots are highlighted.
  const wanted = kept;
  const first = wanted.indexOf(true);
  kept = wanted.map((_, index) => index === first);
  for (const pattern of DETAILS) foldToFit(pattern, text.length);
  // An explicit operand goes only to bring a change into view. Otherwise the reader can scroll to it.
  kept = wanted.map((isWanted, index) => isWanted && !folds[index]);
  foldToFit(OPERAND, kept.lastIndexOf(true) + 1);

  const parts: Part[] = [];
  for (const [index, fold] of folds.entries()) {
    const last = parts.at(-1);
    const isChanged = Boolean(changed[index]);
    if (last && last.fold === fold && (fold || last.changed === isChanged)) {
      last.text += text[index];
      last.changed ||= isChanged;
    } else {
      parts.push({ text: text[index] as string, changed: isChanged, fold });
    }
  }
  return parts;
}

export function widthOf(parts: Part[]): number {
  return parts.reduce((sum, { text, fold }) => sum + (fold ? Number(fold === "dots") : text.length), 0);
}
