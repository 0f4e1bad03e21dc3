import catalogue from "./catalogue.json";

export interface Example {
  title: string;
  source: string;
  /** The step and the register to open on. */
  step: string;
  register?: string;
}

const sources = import.meta.glob<string>("./*.mir", { query: "?raw", import: "default", eager: true });

export const examples: Example[] = catalogue.map(({ name, ...rest }) => ({
  ...rest,
  source: sources[`./${name}.mir`] as string,
}));

export const firstExample = examples[0] as Example;
