// A glossary is a list. Each item starts with a term's spellings in bold, and goes on after a colon:
//
//     - **live interval**, **interval**: Every stretch of the code in which a register is live.

import type { Mistake } from "../../backend/model";
import { descendants, type Node, plainText } from "./markdown";

export interface Term {
  /** The main one first. */
  spellings: string[];
  /** With code between backticks. */
  definition: string;
}

export function readGlossary(nodes: Node[], mistakes: Mistake[]): Term[] {
  const items = descendants(nodes).filter(({ type }) => type === "list_item");
  return items.flatMap(({ children, line }) => {
    const parts = descendants(children).find(({ type }) => type === "inline")?.children ?? [];
    const colon = parts.findIndex(({ type, token }) => type === "text" && token.content.startsWith(":"));
    const bold = parts.slice(0, Math.max(colon, 0)).filter(({ type }) => type === "strong");
    if (bold.length === 0) {
      mistakes.push({ line, message: "expected `- **term**: its definition`" });
      return [];
    }
    const quoted = (node: Node) => (node.type === "code_inline" ? `\`${node.token.content}\`` : plainText([node]));
    const definition = parts.slice(colon).map(quoted).join("").slice(1).trim();
    return { spellings: bold.map((node) => plainText([node])), definition };
  });
}

/** A run of a text: a term, in any case and number, or what is between two terms. */
export interface Run {
  text: string;
  term?: Term;
}

/** Of two terms with one spelling the later counts, and of two that start at one place the longer. */
export function termFinder(terms: Term[]): (text: string) => Run[] {
  const bySpelling = new Map(terms.flatMap((term) => term.spellings.map((word) => [word.toLowerCase(), term])));
  const spellings = [...bySpelling.keys()].sort((a, b) => b.length - a.length);
  const anyOf = spellings.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_%$.-])((?:${anyOf})(?:e?s)?)(?![\\p{L}\\p{N}_-])`, "iu");
  const lookUp = (word: string) =>
    bySpelling.get(word) ?? bySpelling.get(word.slice(0, -1)) ?? bySpelling.get(word.slice(0, -2));
  return (text) =>
    text.split(pattern).map((text, index) => ({ text, term: index % 2 ? lookUp(text.toLowerCase()) : undefined }));
}
