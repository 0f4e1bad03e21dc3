// The view models, generated from the Rust crates.
export type * from "./generated/lanescope";
