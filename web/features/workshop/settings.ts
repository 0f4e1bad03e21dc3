// The `key: value` blocks of a lesson: `lesson`, `view` and `exercise`.

import type { Exercise, Layout, Mistake, Phrase, StepSpec } from "../../backend/model";
import type { Node } from "./markdown";

export const FORMAT = "1";
export const PANES = [
  "passes",
  "decisions",
  "why",
  "history",
  "registers",
  "cfg",
  "dataFlow",
  "spills",
  "schedule",
  "logs",
] as const;
export type PaneName = (typeof PANES)[number];

const LAYOUTS: readonly Layout[] = ["unified", "sideBySide", "result", "plain"];
export const VIEW_KEYS = [
  "pass",
  "decision",
  "base",
  "flags",
  "compare",
  "layout",
  "select",
  "pin",
  "highlight",
  "panes",
];
const EXERCISE_KEYS = {
  live: ["registers", "after"],
  coalesce: ["copy"],
  evict: ["for"],
  assign: ["registers", "from"],
  guilty: [],
};

export interface ViewSettings {
  /** Added to those of the program. */
  flags?: Phrase;
  /** Added to all the others, for a second run. */
  compare?: Phrase;
  layout?: Layout;
  panes: PaneName[];
  spec: StepSpec;
}

/** The lines of one block. Whatever is wrong with them goes to `mistakes`, and is left out. */
class Block {
  #entries: (Phrase & { key: string })[] = [];

  constructor(
    readonly node: Node,
    readonly mistakes: Mistake[],
  ) {
    for (const [index, content] of node.token.content.split("\n").entries()) {
      const line = node.line + 1 + index;
      const [, key, text] = /^\s*([^\s:]+)\s*:\s*(.*)$/.exec(content) ?? [];
      if (/^\s*(#|$)/.test(content)) continue;
      if (!key) mistakes.push({ line, message: "expected `key: value`" });
      else if (!text) mistakes.push({ line, message: `\`${key}\` has no value` });
      else this.#entries.push({ key, text, line });
    }
  }

  allow(keys: string[]) {
    for (const { key, line } of this.#entries.filter(({ key }) => !keys.includes(key))) {
      this.mistakes.push({ line, message: `unknown key \`${key}\`. Expected ${oneOf(keys)}` });
    }
  }

  all(key: string): Phrase[] {
    return this.#entries.filter((entry) => entry.key === key).map(({ text, line }) => ({ text, line }));
  }

  optional(key: string): Phrase | undefined {
    const [first, second] = this.all(key);
    if (second) this.mistakes.push({ line: second.line, message: `\`${key}\` is given twice` });
    return first;
  }

  required(key: string): Phrase | undefined {
    const phrase = this.optional(key);
    if (!phrase) this.mistakes.push({ line: this.node.line, message: `this block needs \`${key}\`` });
    return phrase;
  }

  among<T extends string>(phrase: Phrase | undefined, values: readonly T[]): T | undefined {
    const value = values.find((value) => value === phrase?.text);
    if (phrase && !value) {
      this.mistakes.push({ line: phrase.line, message: `unknown value \`${phrase.text}\`. Expected ${oneOf(values)}` });
    }
    return value;
  }
}

function oneOf(words: readonly string[]): string {
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(words.map((word) => `\`${word}\``));
}

export function readFormat(node: Node, mistakes: Mistake[]): Phrase | undefined {
  const block = new Block(node, mistakes);
  block.allow(["format"]);
  return block.required("format");
}

export function readView(node: Node, mistakes: Mistake[]): ViewSettings {
  const block = new Block(node, mistakes);
  block.allow(VIEW_KEYS);
  const listed = block.optional("panes");
  const panes = listed?.text.split(/[\s,]+/).flatMap((text) => block.among({ ...listed, text }, PANES) ?? []);
  return {
    flags: block.optional("flags"),
    compare: block.optional("compare"),
    layout: block.among(block.optional("layout"), LAYOUTS),
    panes: [...new Set(panes)],
    spec: {
      pass: block.optional("pass"),
      decision: block.optional("decision"),
      base: block.optional("base"),
      select: block.optional("select"),
      pin: block.optional("pin"),
      highlight: block.all("highlight"),
    },
  };
}

export function readExercise(node: Node, mistakes: Mistake[]): Exercise | undefined {
  const block = new Block(node, mistakes);
  const kind = block.among(block.required("ask"), Object.keys(EXERCISE_KEYS) as Exercise["kind"][]);
  if (!kind) return undefined;
  block.allow(["ask", ...EXERCISE_KEYS[kind]]);
  const entries = EXERCISE_KEYS[kind].map((key) => [key, block.required(key)]);
  return entries.every(([, phrase]) => phrase) ? { kind, ...Object.fromEntries(entries) } : undefined;
}
