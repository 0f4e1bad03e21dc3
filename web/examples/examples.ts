import type { Layout } from "../backend/model";
import catalogue from "./catalogue.json";

export interface Example {
  title: string;
  source: string;
  /** The view to open on. */
  step: string;
  layout: Layout;
  register: string;
}

const sources = import.meta.glob<string>("./*.mir", { query: "?raw", import: "default", eager: true });

export const examples: Example[] = catalogue.map(({ name, layout, ...rest }) => ({
  ...rest,
  layout: layout as Layout,
  source: sources[`./${name}.mir`] as string,
}));

export const firstExample = examples[0] as Example;
