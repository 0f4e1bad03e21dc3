// Markdown as a tree. Raw HTML is read as text, and an address that would run a script makes no link.

import MarkdownIt, { type Token } from "markdown-it";

export interface Node {
  /** `paragraph`, `code_inline`, `text` and so on, as markdown-it has them. */
  type: string;
  token: Token;
  /** In the file, from 1. */
  line: number;
  children: Node[];
}

const markdown = MarkdownIt({ html: false });

export function parseMarkdown(text: string): Node[] {
  // Two spaces at the end of a line would be a line break.
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  return treeOf(markdown.parse(lines.map((line) => line.trimEnd()).join("\n"), {}), 1);
}

function treeOf(tokens: Token[], firstLine: number): Node[] {
  const open: Node[][] = [[]];
  let line = firstLine;
  for (const token of tokens) {
    if (token.map) line = token.map[0] + 1;
    if (token.nesting === -1) {
      open.pop();
      continue;
    }
    const node = { type: token.type.replace(/_open$/, ""), token, line, children: treeOf(token.children ?? [], line) };
    open.at(-1)?.push(node);
    if (token.nesting === 1) open.push(node.children);
    if (token.type === "softbreak" || token.type === "hardbreak") line++;
  }
  return open[0] as Node[];
}

/** Each node, and then those inside it. */
export function descendants(nodes: Node[]): Node[] {
  return nodes.flatMap((node) => [node, ...descendants(node.children)]);
}

export function plainText(nodes: Node[]): string {
  const textOf = ({ type, token, children }: Node) =>
    type.endsWith("break") ? " " : children.length > 0 ? plainText(children) : token.content;
  return nodes.map(textOf).join("");
}
