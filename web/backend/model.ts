// The view models, generated from crates/explorer/src/view/model.rs.
export type * from "./generated/lanescope";
