// Keeps the state in the browser's history and storage, so that Back, Forward, a reload and a later visit find it.
//
// Each text has one history entry. Edits, flags and steps change that entry, so Back goes to the text before, as it was
// last seen, and undoes no typing.

import { embedded } from "../backend/assets";
import { readLink } from "../backend/oneOff";
import { isTooLongToEdit } from "./limits";
import { type Entry, entryOf, list, listedEntry, load, recentEntries, removeOldTexts, storeTexts } from "./recent";
import { type State, stateOf } from "./state";

/** The bare view in another page's frame. It shares that page's history, so it leaves history and storage alone. */
export const isInFrame = new URLSearchParams(location.search).has("embed");

export interface Arrival {
  state: State;
  /** Why the address's link was not opened. */
  refusal?: string;
}

/** A text that this page has shown. */
interface OpenText {
  key: number;
  state: State;
  editedAt: number | undefined;
  /** The `editedAt` that this page last read from the list or wrote to it. Any other there is another tab's. */
  listedAt: number | undefined;
  /** The state whose texts are in storage. */
  stored: State | undefined;
  isStoring: boolean;
}

/** Copying a long log would hold up its pass list. */
const LONG_TEXT_DELAY_MS = 3000;
/** Safari throws after 100 writes to history in 30 s, and a scrubber changes the state on every frame. */
const HISTORY_PAUSE_MS = 500;
const TEXTS = ["source", "after", "unpaired", "pack"] as const;
const TYPED = [...TEXTS, "flags", "flagLine", "note"] as const;
/** After a change to any of these, the link in the address no longer says what is on screen. */
const LINKED = [...TYPED, "function", "skip", "resume", "compare", "pass", "base"] as const;

let current: OpenText | undefined;
/** Those that storage does not have yet, or has refused. */
const unsaved = new Set<OpenText>();
/** The latest entries of the texts that were left, since their history entries may be a pause behind. */
const left = new Map<number, Entry>();
let moves = 0;
let lastKey = 0;
let pendingWrite: ReturnType<typeof setTimeout> | undefined;
let keepsLink = true;
let reportFailure: (cause: string | undefined) => void = () => {};

/**
 * The state of the current history entry; for a new one, that of its link, or else the draft, or else `example`.
 * It never settles if the user has moved on meanwhile.
 */
export async function arrive(example: State): Promise<Arrival> {
  depart();
  const move = moves;
  const address = location.hash || embedded?.link;
  let refusal: string | undefined;
  let text = history.state?.textsKey && !isInFrame ? await reopen(history.state) : undefined;
  if (!text && address) {
    try {
      text = newText(stateOf({ ...(await readLink(address)), pack: embedded?.pack, isFromLink: true }));
    } catch (error) {
      refusal = (error as Error).message;
    }
  }
  for (const entry of isInFrame ? [] : recentEntries()) text ??= await reopen(entry);
  text ??= newText(example);
  if (move !== moves) return new Promise(() => {});

  text.state = { ...text.state, textId: newKey() };
  keepsLink = true;
  if (!isInFrame) {
    current = text;
    writeHistory("replaceState");
    save(text);
  }
  return { state: text.state, refusal };
}

/** The page has moved to another history entry, so whatever was under way for the last one is dropped. */
export function depart() {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  if (current) left.set(current.key, entryOfText(current));
  current = undefined;
  moves++;
}

/** Goes to one of the recent texts, in a new history entry. The caller must then `arrive`. */
export function pushRecent(entry: Entry) {
  writeHistory("replaceState");
  history.pushState(entry, "", addressWithoutLink());
}

/** To be called with every state that the page shows. `onFailure` hears why a text is not saved, and when it is again. */
export function record(state: State, onFailure: typeof reportFailure) {
  reportFailure = onFailure;
  if (!current || state === current.state) return;
  const before = current.state;
  if (state.textId !== before.textId) {
    writeHistory("replaceState");
    depart();
    current = newText(state);
    keepsLink = false;
    writeHistory("pushState");
  } else {
    current.state = state;
    if (differ(state, before, TYPED)) current.editedAt = newKey();
    if (differ(state, before, LINKED)) keepsLink = false;
    pendingWrite ??= setTimeout(() => writeHistory("replaceState"), HISTORY_PAUSE_MS);
  }
  save(current);
}

addEventListener("beforeunload", () => pendingWrite !== undefined && writeHistory("replaceState"));

function differ(first: State, second: State, fields: readonly (keyof State)[]): boolean {
  return fields.some((field) => first[field] !== second[field]);
}

/** The time, made unique. */
function newKey(): number {
  lastKey = Math.max(lastKey + 1, Date.now());
  return lastKey;
}

function newText(state: State): OpenText {
  const key = newKey();
  return { key, state, editedAt: key, listedAt: undefined, stored: undefined, isStoring: false };
}

async function reopen(known: Entry): Promise<OpenText | undefined> {
  const key = known.textsKey;
  const inMemory = [...unsaved].find((text) => text.key === key);
  if (inMemory) return inMemory;
  const entry = listedEntry(key) ?? left.get(key) ?? known;
  const state = await load(entry);
  return (
    state && { key, state, editedAt: entry.editedAt ?? key, listedAt: entry.editedAt, stored: state, isStoring: false }
  );
}

function entryOfText({ state, key, editedAt }: OpenText): Entry {
  return entryOf(state, key, editedAt);
}

function addressWithoutLink(): string {
  return location.href.split("#")[0] as string;
}

function writeHistory(method: "pushState" | "replaceState") {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  if (!current) return;
  try {
    history[method](entryOfText(current), "", keepsLink ? undefined : addressWithoutLink());
  } catch {
    // The browser's limit on writes only costs a step of Back. The list of recent texts still has everything.
  }
}

/** Stores the texts if they have changed, one write at a time, and then lists the entry. */
async function save(text: OpenText) {
  if (text.isStoring) return;
  const listed = listedEntry(text.key);
  if (listed && listed.editedAt !== text.listedAt) {
    // Another tab has edited this text. Its version stays, and ours is kept beside it once we edit too.
    if (text.editedAt === text.listedAt) return;
    Object.assign(text, { key: newKey(), stored: undefined });
  }
  text.isStoring = true;
  unsaved.add(text);
  try {
    const isNew = !text.stored;
    while (!text.stored || differ(text.state, text.stored, TEXTS)) {
      if (isTooLongToEdit(text.state.source)) await new Promise((resolve) => setTimeout(resolve, LONG_TEXT_DELAY_MS));
      const { state } = text;
      await storeTexts(text.key, state);
      text.stored = state;
    }
    if (text.state.isOwn) {
      list(entryOfText(text));
      text.listedAt = text.editedAt;
    }
    unsaved.delete(text);
    if (text === current) reportFailure(undefined);
    if (isNew) removeOldTexts().catch(() => {});
  } catch (error) {
    if (text.state.isOwn) reportFailure((error as Error | null)?.message || "its storage is full or switched off");
  }
  text.isStoring = false;
}
