// Everything that the user has chosen, as plain data with one owner. All else on the page follows from it.

import type { OwnPack } from "../backend/assets";
import type { Link, Request } from "../backend/model";
import { flagList } from "./flags";

/** The fields of a permalink, and those that stay in this browser. */
export interface State extends Link {
  flags: string[];
  skip: string[];
  /** Highlighted. Each new list is scrolled into view. */
  instructions: number[];
  pinned: string[];
  /** Changes when another text takes this one's place, and not when this one is edited. */
  textId: number;
  pack?: OwnPack;
  /** The second text of a pair that is switched off. */
  unpaired?: string;
  /** A command line that has been typed, and has yet to become `flags` or `compare`. */
  flagLine?: FlagLine;
  /** The switch that an example or a link is about. */
  bug?: string;
  isFromLink?: boolean;
  /** The example that a first visit opens on. */
  isWelcome?: boolean;
  /** The user has pasted or typed some of this, so it is kept among the recent texts. */
  isOwn?: boolean;
  /** The flags that the user set. Only these carry over to the next text. */
  ownFlags?: string[];
  /** The user switched the pair on, so a paste into its first half leaves it on. */
  isOwnPair?: boolean;
  /** The last change was a keystroke, so the next may follow at once. */
  isTyping?: boolean;
}

export interface FlagLine {
  field: "flags" | "compare";
  text: string;
  /** Half a flag is an error, so the line takes effect only on Enter, or when the field is left. */
  isEntered: boolean;
}

export type Texts = Pick<State, "source" | "after" | "unpaired" | "pack">;
export type View = Omit<Link, keyof Request | "source" | "digest">;

export type Action =
  /** An example, a link, or a text that the page has derived. */
  | { type: "open"; state: State }
  /** An entry of the browser's history. */
  | { type: "restore"; state: State }
  /** A text of the user's: pasted, dropped, or put in place of all that an editor held. */
  | { type: "paste"; texts: Partial<Texts>; isIntoEditor?: boolean }
  | { type: "edit"; texts: Partial<Texts> }
  | { type: "togglePair" }
  | { type: "typeFlags"; line: FlagLine }
  /** `isOwn` marks flags that the user chose for their own sake, and not for this text alone. */
  | { type: "request"; request: Request; view?: View; isOwn?: boolean; isTyping?: boolean }
  | { type: "view"; view: View };

export type Dispatch = (action: Action) => void;

export function stateOf(fields: Link & Partial<State>): State {
  const { flags = [], skip = [], instructions = [], pinned = [], compare = [] } = fields;
  const bug = fields.bug ?? flagList([...flags, ...compare], "replay-bug")[0];
  return { textId: 0, ...fields, flags, skip, instructions, pinned, bug };
}

export function linkOf(state: State): Link {
  const {
    textId,
    pack,
    unpaired,
    flagLine,
    bug,
    isFromLink,
    isWelcome,
    isOwn,
    ownFlags,
    isOwnPair,
    isTyping,
    ...link
  } = state;
  return { ...link, after: link.after || undefined };
}

/** What means nothing in another step. */
const OF_ONE_STEP = { decision: undefined, finding: undefined, digest: undefined };
/** What means nothing in another function, which numbers its instructions and registers differently. */
const OF_ONE_FUNCTION = { ...OF_ONE_STEP, register: undefined, lane: undefined, focus: undefined, resume: undefined };
const EDITED = { ...OF_ONE_STEP, isOwn: true, isFromLink: false, isWelcome: false };

export function reduce(state: State, action: Action): State {
  switch (action.type) {
    case "open":
      return { ...action.state, textId: state.textId + 1 };
    case "restore":
      return action.state;
    case "paste":
      return { ...paste(state, action.texts, action.isIntoEditor), textId: state.textId + 1 };
    case "edit":
      return { ...state, ...EDITED, ...action.texts, isTyping: true };
    case "togglePair": {
      const isOn = state.after === undefined;
      const texts = isOn
        ? { after: state.unpaired ?? "", unpaired: undefined }
        : { after: undefined, unpaired: state.after };
      return { ...state, ...OF_ONE_FUNCTION, ...texts, instructions: [], pass: undefined, isOwnPair: isOn };
    }
    case "typeFlags":
      return { ...state, flagLine: action.line, isOwn: true };
    case "request":
      return request(state, action);
    case "view": {
      const { view } = action;
      const next = { ...state, isTyping: false };
      if ("pass" in view && view.pass !== state.pass) Object.assign(next, OF_ONE_STEP);
      if ("decision" in view) Object.assign(next, { digest: undefined, finding: undefined });
      if ("register" in view) next.lane = undefined;
      if ("note" in view) next.isOwn = true;
      return { ...next, ...view };
    }
  }
}

/** Another text starts at its input, with nothing that an example, a link or the page itself set for the last one. */
function paste(state: State, texts: Partial<Texts>, isIntoEditor = false): State {
  const { source, after, pack, ownFlags = [], isOwnPair } = state;
  // The second half of a pair belongs with the first, and with its flags.
  if (texts.source === undefined) return { ...state, ...OF_ONE_FUNCTION, ...EDITED, instructions: [], ...texts };
  const flags = state.flags.filter((flag) => ownFlags.includes(flag));
  const pair = isIntoEditor && isOwnPair ? { after, isOwnPair } : {};
  return stateOf({ source, pack, flags, ownFlags: flags, isOwn: true, ...pair, ...texts });
}

function request(state: State, { request, view, isOwn, isTyping }: Action & { type: "request" }): State {
  const next = { ...state, ...OF_ONE_STEP, isTyping };
  if ("function" in request) Object.assign(next, OF_ONE_FUNCTION, { pinned: [] });
  // A second run leaves the first, and so the numbers of its instructions, as they are.
  if (Object.keys(request).join() !== "compare") next.instructions = [];
  if (state.flagLine && state.flagLine.field in request) next.flagLine = undefined;
  if (isOwn && request.flags) {
    next.ownFlags = request.flags.filter((flag) => state.ownFlags?.includes(flag) || !state.flags.includes(flag));
  }
  return { ...next, ...request, ...view };
}
