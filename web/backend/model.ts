// The view models, generated from crates/explorer/src/view.
export type * from "./generated/lanescope";
