// The miscompiles of llc-22 in `web/gallery`. Each folder is what `lanescope hunt` or `reduce --llc` wrote.

import catalogue from "../../gallery/catalogue.json";
import { type State, stateOf } from "../../state/state";

interface Entry {
  name: string;
  title: string;
  target: string;
  /** In these three, backquotes mark code. */
  explanation: string;
  confirmation: string;
  tracker: string;
  /** The number of an issue or a pull request of llvm-project, if one describes this fault. */
  known?: number;
}

export interface Case extends Entry {
  passes: string;
  /** The instructions and labels, without the file's other fields. */
  before: string[];
  after: string[];
  /** In Markdown. */
  report: string;
  state: State;
}

const files = import.meta.glob<string>("../../gallery/*/*", { query: "?raw", import: "default", eager: true });

function bodyOf(mir: string): string[] {
  const lines = mir.slice(mir.indexOf("\nbody:")).split("\n").slice(2);
  return lines.filter((line) => line.trim() && line.startsWith("  ")).map((line) => line.slice(2));
}

export const cases: Case[] = catalogue.map((entry: Entry) => {
  const read = (file: string) => files[`../../gallery/${entry.name}/${file}`] as string;
  const [source, after, passes] = [read("before.mir"), read("after.mir"), read("passes").trim()];
  const flags = [...read("flags").trim().split(" "), `-run-pass=${passes}`];
  const [, ...details] = read("report.md").split("\n\n");
  return {
    ...entry,
    passes,
    before: bodyOf(source),
    after: bodyOf(after),
    report: [`# ${entry.title}`, entry.explanation, entry.confirmation, ...details].join("\n\n"),
    state: stateOf({ source, after, flags, pass: passes.split(",").at(-1) }),
  };
});
