// The texts that the browser keeps, and the list of the user's own, of which the first is the draft.
//
// Texts may be very long, so they are in IndexedDB, each under a number. An entry is the rest of the state with that
// number. It is listed only once its texts are stored, so the list never names a text that is not there.

import { delMany, get, keys, set } from "idb-keyval";
import { upgradedFlags } from "../backend/oneOff";
import { parseStored, storage, useStored } from "../ui/storage";
import { isTooLongToEdit } from "./limits";
import { type State, stateOf, type Texts } from "./state";

export interface Entry extends Omit<State, keyof Texts | "textId"> {
  textsKey: number;
  /** When the user last pasted or typed any of it. */
  editedAt?: number;
  title?: string;
  /** In characters. */
  length?: number;
}

const LIST = "lanescope-recent";
/** Release 0.1 kept this one entry in place of the list. */
const DRAFT = "lanescope-draft";
const MOST_LISTED = 30;
/** Of texts that are too long to edit. Nobody typed those, and they would soon fill the browser's quota. */
const MOST_LONG = 2;
/** Examples and links are kept too, for Back and for a reload. */
const MOST_UNLISTED = 50;
const PART_LENGTH = 2 ** 21;

export function recentEntries(): Entry[] {
  const list = parseStored<Entry[]>(storage.getItem(LIST));
  if (Array.isArray(list)) return list;
  const draft = parseStored<Entry>(storage.getItem(DRAFT));
  return draft ? [{ ...draft, isOwn: true }] : [];
}

export function useRecentEntries(): Entry[] {
  useStored(LIST);
  return recentEntries();
}

export function listedEntry(textsKey: number): Entry | undefined {
  return recentEntries().find((entry) => entry.textsKey === textsKey);
}

/** Puts the entry first. Throws if the browser refuses. */
export function list(entry: Entry) {
  const others = recentEntries().filter(({ textsKey }) => textsKey !== entry.textsKey);
  const all = entry.length === 0 ? others : [entry, ...others];
  const dropped = all.filter(({ length = 0 }) => isTooLongToEdit({ length })).slice(MOST_LONG);
  const text = JSON.stringify(all.filter((each) => !dropped.includes(each)).slice(0, MOST_LISTED));
  // Unlike a setting, this must not fail in silence.
  localStorage.setItem(LIST, text);
  storage.setItem(LIST, text);
  if (dropped.length > 0) delMany(dropped.map(({ textsKey }) => textsKey));
}

/** Rejects if the browser refuses. */
export async function storeTexts(key: number, { source, after, unpaired, pack }: Texts) {
  await set(key, { source: isTooLongToEdit(source) ? await blobOf(source) : source, after, unpaired, pack });
}

/** Storing a long string at once would freeze the page for seconds, so it is copied a part at a time. */
async function blobOf(text: string): Promise<Blob> {
  const parts: Blob[] = [];
  for (let start = 0; start < text.length; ) {
    // A cut at a line's end splits no character.
    const end = text.indexOf("\n", start + PART_LENGTH) + 1 || text.length;
    parts.push(new Blob([text.slice(start, end)]));
    start = end;
    await new Promise((resolve) => setTimeout(resolve));
  }
  return new Blob(parts);
}

export async function removeOldTexts() {
  const listed = new Set(recentEntries().map(({ textsKey }) => textsKey));
  await delMany((await keys<number>()).filter((key) => !listed.has(key)).slice(0, -MOST_UNLISTED));
}

/** Nothing if the texts are gone, or storage is denied. */
export async function load(entry: Entry): Promise<State | undefined> {
  const { textsKey, editedAt, title, length, ...rest } = entry;
  try {
    const texts = await get<Omit<Texts, "source"> & { source: string | Blob }>(textsKey);
    if (!texts) return undefined;
    const source = typeof texts.source === "string" ? texts.source : await texts.source.text();
    // Release 0.1 stored no time.
    const upgraded = editedAt === undefined ? await upgradedFlags({ ...rest, source }) : {};
    return stateOf({ ...rest, ...upgraded, ...texts, source });
  } catch {
    return undefined;
  }
}

export function entryOf(state: State, textsKey: number, editedAt: number | undefined): Entry {
  const { source, after, unpaired, pack, textId, isTyping, flagLine, ...rest } = state;
  return {
    ...rest,
    // Closing the page leaves the field.
    flagLine: flagLine && { ...flagLine, isEntered: true },
    textsKey,
    editedAt,
    title: titleOf(source),
    length: source.length + (after ?? unpaired ?? "").length,
  };
}

/** The first function's name, or else the first line. */
function titleOf(source: string): string {
  const start = source.slice(0, 200_000);
  const [, name] = /^(?:name: +|# Machine code for function )['"]?([^\s:'"]+)/m.exec(start) ?? [];
  return (name ?? start.trimStart().split("\n", 1).join()).slice(0, 60);
}
