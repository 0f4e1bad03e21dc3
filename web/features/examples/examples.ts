import type { Layout } from "../../backend/model";
import catalogue from "../../examples/catalogue.json";
import logCatalogue from "../../examples/logs/catalogue.json";
import { type State, stateOf } from "../../state/state";

interface Entry {
  name: string;
  title: string;
  step: string;
  layout: string;
  register?: string;
  flags?: string[];
  compare?: string[];
  note?: string;
  bug?: string;
  tab?: string;
}

export interface Example {
  title: string;
  state: State;
}

const sources = import.meta.glob<string>("../../examples/*.mir", { query: "?raw", import: "default", eager: true });

export const examples: Example[] = catalogue.map(({ name, title, step, layout, ...rest }: Entry) => {
  const source = sources[`../../examples/${name}.mir`] as string;
  return { title, state: stateOf({ ...rest, source, pass: step, layout: layout as Layout }) };
});

const logTexts = import.meta.glob<string>("../../examples/logs/*.log", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** A log of llc's, or two. */
export const logExamples: Example[] = logCatalogue.map(({ title, logs, step, ...rest }) => {
  const [source = "", after] = logs.map((name) => logTexts[`../../examples/logs/${name}.log`]);
  return { title, state: stateOf({ ...rest, source, after, pass: step }) };
});

export const firstExample: State = { ...(examples[0] as Example).state, isWelcome: true };

/** The bug that the state is about. A link to an example does not name it while its switch is off. */
export function bugOf({ bug, source }: State): string | undefined {
  return bug ?? examples.find(({ state }) => state.source === source)?.state.bug;
}
