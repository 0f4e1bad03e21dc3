// Everything that the user has chosen, as plain data with one owner. All else on the page follows from it.

import type { Request } from "../backend/explore";
import type { Layout, Settings } from "../backend/model";
import type { Example } from "../examples/examples";

export interface State {
  request: Request;
  /** By name, so that the choice outlasts an edit. The input is shown if the plan has no such step. */
  stepName: string | undefined;
  layout: Layout;
  register: string | undefined;
  /** The highlighted instructions. Each new list is scrolled into view. */
  instructions: number[];
  /** Why the last paste was not taken. */
  refusal?: string;
}

export type Action =
  | { type: "edit"; source: string }
  | { type: "configure"; settings: Settings }
  | { type: "openExample"; example: Example }
  | { type: "chooseFunction"; name: string }
  | { type: "refuse"; reason: string }
  | { type: "retry" }
  | { type: "view"; view: Partial<Omit<State, "request" | "refusal">> };

export type Dispatch = (action: Action) => void;

export function exampleState({ source, step, layout, register }: Example): State {
  const request = { source, settings: {}, functionName: undefined };
  return { request, stepName: step, layout, register, instructions: [] };
}

export function reduce(state: State, action: Action): State {
  // Another text or function numbers its instructions and registers differently.
  const unselected = { ...state, register: undefined, instructions: [] };
  switch (action.type) {
    case "edit":
      return { ...unselected, refusal: undefined, request: { ...state.request, source: action.source } };
    case "refuse":
      return { ...state, refusal: action.reason };
    case "chooseFunction":
      return { ...unselected, request: { ...state.request, functionName: action.name } };
    case "configure": {
      const settings = { ...state.request.settings, ...action.settings };
      return { ...state, instructions: [], request: { ...state.request, settings } };
    }
    case "openExample":
      return exampleState(action.example);
    case "retry":
      return { ...state, request: { ...state.request } };
    case "view":
      return { ...state, ...action.view };
  }
}
