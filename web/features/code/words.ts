// A line's text in the runs that are coloured alike.

import type { Ribbon } from "../../backend/model";
import { type Token, tokenize } from "../../ui/syntax/tokens";
import { colourOf } from "../lanes/colour";
import type { Part } from "./fold";

/** Whatever has a ribbon, such as a stack slot, counts as a register. */
export interface Word extends Token {
  colour?: number;
  isSelected?: boolean;
}

export interface ColouredPart extends Part {
  /** None where the part is folded. */
  words: Word[];
}

/** `ribbons` are by each name that the code has for them. */
export function colourPart(part: Part, ribbons: Map<string, Ribbon>, selected: string | undefined): ColouredPart {
  const words: Word[] = [];
  for (const { kind, text } of part.fold ? [] : tokenize(part.text)) {
    const last = words.at(-1);
    if (kind === "plain" && last?.kind === "plain") {
      last.text += text;
      continue;
    }
    const ribbon = kind === "plain" ? undefined : ribbons.get(text);
    if (kind === "register" || ribbon) {
      words.push({ kind: "register", text, colour: ribbon && colourOf(ribbon), isSelected: text === selected });
    } else {
      words.push({ kind, text });
    }
  }
  return { ...part, words };
}
