// A bug report in Markdown. Whatever came from the user stands in a code fence, where nothing is markup.

import { GITHUB_COMMENT_LIMIT } from "../../state/limits";

export interface Report {
  function: string;
  triple: string;
  step: string;
  /** Whose step it is. */
  compiler: string;
  note?: string;
  findings: string[];
  command?: string;
  input: string;
  output: string;
  address?: string;
}

/** It fits a GitHub comment if leaving out the link and the result can make it, and otherwise says that it does not. */
export function markdownReport({ note, findings, command, input, output, address, ...facts }: Report): string {
  const needed = [
    findings.length > 0 ? "## A step that goes wrong" : "## A step of register allocation",
    fence(
      Object.entries(facts)
        .map(([name, value]) => `${name}: ${value}`)
        .join("\n"),
    ),
    note && fence(note),
    findings.length > 0 && `### Findings\n\n${fence(findings.join("\n\n"))}`,
    command && `### To reproduce\n\n${fence(command, "sh")}`,
    folded("input.mir", input),
  ];
  const result = folded("Result", output);
  const link = address && `[Open in Lanescope](<${address}>)`;
  const join = (parts: (string | false | undefined)[]) => `${parts.filter(Boolean).join("\n\n")}\n`;

  const versions = [join([...needed, result, link]), join([...needed, result])];
  if (command) versions.push(join([...needed, "The result is left out for its length. The command makes it."]));
  const limit = GITHUB_COMMENT_LIMIT.toLocaleString("en");
  const warning = `> This report is too long for a GitHub comment, which holds ${limit} characters. Attach it as a file, or reduce the case first.`;
  return versions.find(({ length }) => length <= GITHUB_COMMENT_LIMIT) ?? join([warning, ...needed, result]);
}

function folded(title: string, mir: string): string {
  return `<details><summary>${title}</summary>\n\n${fence(mir, "yaml")}\n\n</details>`;
}

/** Longer than any run of backticks inside, so that the text cannot close it. */
function fence(text: string, language = "text"): string {
  const longest = [...text.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length), 2);
  const marks = "`".repeat(longest + 1);
  return `${marks}${language}\n${text.trimEnd()}\n${marks}`;
}
