// Texts that are pasted, picked or dropped anywhere on the page.

import { useEffect } from "react";
import { checkPack, readLink } from "../../backend/oneOff";
import { TEXT_LIMIT, TEXT_LIMIT_MIB } from "../../state/limits";
import { type Dispatch, stateOf, type Texts } from "../../state/state";
import { TEXT_FIELDS } from "../../ui/keys";
import { LINK_EXTENSION } from "../share/link";
import { isLessonFile, openLessonFile } from "../workshop/address";

export const PASTE_TOO_LONG = `the paste is longer than the limit of ${TEXT_LIMIT_MIB} MiB, so the text is unchanged`;

type Refuse = (reason: string) => void;

/** A pack is a target, one text is the input, and two are a pair or two logs. Nothing changes unless all can be read. */
export async function openFiles(files: File[], dispatch: Dispatch, refuse: Refuse) {
  const named = <T>(file: File, reading: Promise<T>) =>
    reading.catch((error: Error) => Promise.reject(new Error(`${file.name}: ${error.message}`)));
  try {
    const tooLong = files.find(({ size }) => size > TEXT_LIMIT);
    if (tooLong) throw new Error(`${tooLong.name} is longer than the limit of ${TEXT_LIMIT_MIB} MiB`);
    for (const file of files) if (await isLessonFile(file)) return await openLessonFile(file);
    const link = files.find(({ name }) => name.endsWith(LINK_EXTENSION));
    if (link) return await named(link, openLink(await link.text(), dispatch));

    const pack = files.find(({ name }) => name.endsWith(".pack"));
    // The browser lists files in its own order, which would put after.mir first.
    const [first, second, third] = files
      .filter((file) => file !== pack)
      .sort((a, b) => pairOrder(a) - pairOrder(b) || a.name.localeCompare(b.name, "en", { numeric: true }));
    if (third) throw new Error("open one text, or two for a before/after pair, but no more");
    const texts: Partial<Texts> = {};
    if (first) Object.assign(texts, { source: await first.text(), after: await second?.text() });
    if (pack) {
      texts.pack = { name: pack.name, bytes: new Uint8Array(await pack.arrayBuffer()) };
      await named(pack, checkPack(texts.pack.bytes));
    }
    if (files.length > 0) dispatch({ type: "paste", texts });
  } catch (error) {
    refuse((error as Error).message);
  }
}

async function openLink(address: string, dispatch: Dispatch) {
  dispatch({ type: "open", state: stateOf({ ...(await readLink(address)), isFromLink: true }) });
}

function pairOrder({ name }: File): number {
  return Number(/after|new/i.test(name)) - Number(/before|old/i.test(name));
}

function openPaste(data: DataTransfer, dispatch: Dispatch, refuse: Refuse) {
  if (data.files.length > 0) return openFiles([...data.files], dispatch, refuse);
  const source = data.getData("text/plain");
  if (source.length > TEXT_LIMIT) return refuse(PASTE_TOO_LONG);
  if (/^\s*(https?:\S*)?#v\d+\./.test(source))
    return openLink(source, dispatch).catch(({ message }) => refuse(message));
  if (source !== "") dispatch({ type: "paste", texts: { source } });
}

export function usePasteAndDrop(dispatch: Dispatch, refuse: Refuse) {
  useEffect(() => {
    function onDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") openFiles([...event.dataTransfer.files], dispatch, refuse);
    }
    function onPaste(event: ClipboardEvent) {
      const { target, clipboardData } = event;
      const isInField = target instanceof Element && target.closest(`${TEXT_FIELDS}, dialog`);
      if (isInField || event.defaultPrevented || !clipboardData) return;
      event.preventDefault();
      openPaste(clipboardData, dispatch, refuse);
    }
    const unmounted = new AbortController();
    const { signal } = unmounted;
    addEventListener("dragover", onDrag, { signal });
    addEventListener("drop", onDrag, { signal });
    addEventListener("paste", onPaste, { signal });
    return () => unmounted.abort();
  }, [dispatch, refuse]);
}
