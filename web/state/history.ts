// Keeps the state in the browser's history, so that Back, Forward and a reload work, and remembers the last draft.
//
// A history entry is the state without its texts. Those may be very long, so they are stored once, in IndexedDB.

import { delMany, get, keys, set } from "idb-keyval";
import { embedded } from "../backend/assets";
import { readLink } from "../backend/oneOff";
import { isTooLongToEdit } from "./limits";
import { type State, stateOf, type Texts } from "./state";

interface Entry extends Omit<State, keyof Texts> {
  textsKey: number;
}

export interface Arrival {
  state: State;
  /** Why the address's link was not opened. */
  refusal?: string;
}

const DRAFT = "lanescope-draft";
const TEXTS_KEPT = 50;
const LONG_TEXT_DELAY_MS = 3000;
/** Browsers limit how often history may be written, and a scrubber changes the state on every frame. */
const AMEND_DELAY_MS = 200;
/** A change to any of these is a new entry. */
const PLACE = ["source", "after", "pack", "flags", "function", "skip", "resume", "compare", "pass", "base"] as const;

let current: { state: State; entry: Entry } | undefined;
let travels = 0;
let amendment: ReturnType<typeof setTimeout> | undefined;

/**
 * The state of the current history entry; for a new one, that of its link, or else the draft, or else an example.
 * It never settles if the user has moved on meanwhile.
 */
export async function arrive(example: State): Promise<Arrival> {
  depart();
  const travel = travels;
  const {
    state,
    entry = entryOf(state, Date.now(), true),
    refusal,
  } = await lookUp(history.state, location.hash || embedded?.link, example);
  if (travel !== travels) return new Promise(() => {});
  current = { state, entry };
  history.replaceState(entry, "");
  return { state, refusal };
}

/** The page has moved to another history entry, so whatever was under way for the last one is dropped. */
export function depart() {
  clearTimeout(amendment);
  amendment = undefined;
  travels++;
}

async function lookUp(
  entry: Entry | null,
  address: string | undefined,
  example: State,
): Promise<Arrival & { entry?: Entry }> {
  const known = await restore(entry);
  if (known) return known;
  let refusal: string | undefined;
  try {
    if (address) return { state: { ...stateOf(await readLink(address)), pack: embedded?.pack, isFromLink: true } };
  } catch (error) {
    refusal = (error as Error).message;
  }
  return { state: example, ...(await restore(await storage(draft))), refusal };
}

/** To be called with every state that the page shows. */
export function record(state: State) {
  if (!current || state === current.state) return;
  const { state: before, entry: left } = current;
  const isSamePlace = PLACE.every((field) => state[field] === before[field]);
  const goesOnTyping = state.typing !== undefined && state.typing === before.typing;
  const hasSameTexts = state.source === before.source && state.after === before.after && state.pack === before.pack;
  const entry = entryOf(state, hasSameTexts || goesOnTyping ? left.textsKey : Date.now(), !hasSameTexts);

  if (isSamePlace || goesOnTyping) {
    amendment ??= setTimeout(amend, AMEND_DELAY_MS);
  } else {
    amend();
    // The link in the address no longer says what is on screen.
    history.pushState(entry, "", location.href.split("#")[0]);
  }
  current = { state, entry };
  if (!state.isFromLink) storage(() => localStorage.setItem(DRAFT, JSON.stringify(entry)));
}

function amend() {
  if (amendment !== undefined) history.replaceState(current?.entry, "");
  clearTimeout(amendment);
  amendment = undefined;
}
addEventListener("beforeunload", amend);

function entryOf({ source, after, pack, typing, ...rest }: State, textsKey: number, areTextsNew: boolean): Entry {
  if (areTextsNew) storage(() => store(textsKey, { source, after, pack }));
  return { ...rest, textsKey };
}

function draft(): Entry | null {
  return JSON.parse(localStorage.getItem(DRAFT) ?? "null");
}

async function store(key: number, texts: Texts) {
  // Copying a long log would hold up its pass list.
  if (isTooLongToEdit(texts.source)) await new Promise((resolve) => setTimeout(resolve, LONG_TEXT_DELAY_MS));
  await set(key, texts);
  await delMany((await keys()).slice(0, -TEXTS_KEPT).filter((old) => old !== draft()?.textsKey));
}

async function restore(entry: Entry | null | undefined): Promise<{ state: State; entry: Entry } | undefined> {
  if (!entry) return undefined;
  const { textsKey, ...rest } = entry;
  const texts = textsKey === current?.entry.textsKey ? current.state : await storage(() => get<Texts>(textsKey));
  return texts && { state: { ...rest, source: texts.source, after: texts.after, pack: texts.pack }, entry };
}

/** Storage may be full, or denied to an embedded page. The page then works without a memory. */
async function storage<T>(access: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await access();
  } catch {
    return undefined;
  }
}
