// A bug report in Markdown. Whatever came from the user stands in a code fence, where nothing is markup.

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

export function markdownReport({ note, findings, command, input, output, address, ...facts }: Report): string {
  const parts = [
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
    folded("Result", output),
    address && `[Open in Lanescope](<${address}>)`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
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
