// Everything that the user has chosen, as plain data with one owner. All else on the page follows from it.

import type { OwnPack } from "../backend/assets";
import type { Link, Request } from "../backend/model";
import { joinFlags } from "./flags";

/** The fields of a permalink, and a few that stay in this browser. */
export interface State extends Link {
  flags: string[];
  skip: string[];
  /** Highlighted. Each new list is scrolled into view. */
  instructions: number[];
  pinned: string[];
  pack?: OwnPack;
  /** The switch that an example is about. */
  bug?: string;
  /** The text is still that of a link, so it does not replace the draft. */
  isFromLink?: boolean;
  /** The field that the last change was typed into. A run of typing is one entry in the browser's history. */
  typing?: string;
}

export type Texts = Pick<State, "source" | "after" | "pack">;
export type View = Omit<Link, keyof Request | "source" | "digest">;

export type Action =
  | { type: "open"; state: State }
  | { type: "edit"; texts: Partial<Texts>; typing?: string }
  | { type: "request"; request: Request; view?: View; typing?: string }
  | { type: "view"; view: View };

export type Dispatch = (action: Action) => void;

export function stateOf({
  flags = [],
  skip = [],
  instructions = [],
  pinned = [],
  ...rest
}: Link & Partial<State>): State {
  return { ...rest, flags: joinFlags(flags), skip, instructions, pinned };
}

export function linkOf({ pack, bug, isFromLink, typing, ...link }: State): Link {
  return link;
}

/** What means nothing in another step. */
const OF_ONE_STEP = { decision: undefined, finding: undefined, digest: undefined };
/** What means nothing in another function, which numbers its instructions and registers differently. */
const OF_ONE_FUNCTION = { ...OF_ONE_STEP, register: undefined, lane: undefined, focus: undefined, resume: undefined };

export function reduce(state: State, action: Action): State {
  switch (action.type) {
    case "open":
      return action.state;
    case "edit": {
      const { texts, typing } = action;
      // Another text starts at its input, without what an example or a link brought for the last one.
      const fresh = {
        note: undefined,
        bug: undefined,
        compare: undefined,
        base: undefined,
        layout: undefined,
        skip: [],
        flags: state.bug ? [] : state.flags,
      };
      const gone =
        typing || ("pack" in texts && !("source" in texts)) ? {} : { pass: undefined, ...("source" in texts && fresh) };
      return {
        ...state,
        ...OF_ONE_FUNCTION,
        ...gone,
        instructions: [],
        pinned: [],
        isFromLink: false,
        ...texts,
        typing,
      };
    }
    case "request": {
      const { request, view, typing } = action;
      const gone = "function" in request ? { ...OF_ONE_FUNCTION, pinned: [] } : OF_ONE_STEP;
      // A second run leaves the first, and so the numbers of its instructions, as they are.
      const instructions = Object.keys(request).join() === "compare" ? state.instructions : [];
      return { ...state, ...gone, instructions, ...request, ...view, typing };
    }
    case "view": {
      const { view } = action;
      const moves = "pass" in view && view.pass !== state.pass;
      const gone = moves ? OF_ONE_STEP : "decision" in view ? { digest: undefined, finding: undefined } : {};
      return { ...state, ...gone, ...("register" in view && { lane: undefined }), ...view, typing: undefined };
    }
  }
}
