// Figures as the docs show them.

const rounded = (number) => number.toLocaleString("en", { maximumSignificantDigits: number < 1 ? 2 : 3 });

export const count = (number) => number.toLocaleString("en");
export const duration = (seconds) => (seconds < 1 ? `${rounded(seconds * 1000)} ms` : `${rounded(seconds)} s`);
export const size = (bytes) => (bytes < 1e6 ? `${rounded(bytes / 1e3)} kB` : `${rounded(bytes / 1e6)} MB`);
export const ratio = (number) => `${rounded(number)}×`;

/** The first column holds names, and the others figures. */
export function table(header, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  return [line(header), `|---|${"--:|".repeat(header.length - 1)}`, ...rows.map(line)].join("\n");
}
