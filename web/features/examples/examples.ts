import type { Layout } from "../../backend/model";
import catalogue from "../../examples/catalogue.json";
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
}

export interface Example {
  title: string;
  state: State;
}

const sources = import.meta.glob<string>("../../examples/*.mir", { query: "?raw", import: "default", eager: true });

export const examples: Example[] = catalogue.map(({ name, title, step, layout, register, ...rest }: Entry) => {
  const source = sources[`../../examples/${name}.mir`] as string;
  return {
    title,
    state: stateOf({ ...rest, source, pass: step, layout: layout as Layout, register: register || undefined }),
  };
});

export const firstExample = (examples[0] as Example).state;
