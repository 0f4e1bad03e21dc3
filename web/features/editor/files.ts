// Files that are picked, or dropped anywhere on the page.

import { useEffect } from "react";
import { checkPack, readLink } from "../../backend/oneOff";
import { TEXT_LIMIT, TEXT_LIMIT_MIB } from "../../state/limits";
import type { Dispatch, Texts } from "../../state/state";
import { stateOf } from "../../state/state";
import { isLessonFile, openLessonFile } from "../workshop/address";

export const LINK_EXTENSION = ".lanescope";

/** A pack is a target, one text is the input, and two are a pair. Nothing changes unless all can be read. */
export async function openFiles(files: File[], dispatch: Dispatch, refuse: (reason: string) => void) {
  const named = <T>(file: File, reading: Promise<T>) =>
    reading.catch((error: Error) => Promise.reject(new Error(`${file.name}: ${error.message}`)));
  try {
    const tooLong = files.find(({ size }) => size > TEXT_LIMIT);
    if (tooLong) throw new Error(`${tooLong.name} is longer than the limit of ${TEXT_LIMIT_MIB} MiB`);
    for (const file of files) if (await isLessonFile(file)) return await openLessonFile(file);
    const link = files.find(({ name }) => name.endsWith(LINK_EXTENSION));
    if (link) return dispatch({ type: "open", state: stateOf(await named(link, link.text().then(readLink))) });

    const pack = files.find(({ name }) => name.endsWith(".pack"));
    // The browser lists files in its own order, which would put after.mir first.
    const [first, second, third] = files.filter((file) => file !== pack).sort((a, b) => pairOrder(a) - pairOrder(b));
    if (third) throw new Error("open one text, or two for a before/after pair, but no more");
    const texts: Partial<Texts> = {};
    if (first) Object.assign(texts, { source: await first.text(), after: await second?.text() });
    if (pack) {
      texts.pack = { name: pack.name, bytes: new Uint8Array(await pack.arrayBuffer()) };
      await named(pack, checkPack(texts.pack.bytes));
    }
    if (files.length > 0) dispatch({ type: "edit", texts });
  } catch (error) {
    refuse((error as Error).message);
  }
}

function pairOrder({ name }: File): number {
  return Number(/after/i.test(name)) - Number(/before/i.test(name));
}

export function useFileDrop(dispatch: Dispatch, refuse: (reason: string) => void) {
  useEffect(() => {
    function onDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") openFiles([...event.dataTransfer.files], dispatch, refuse);
    }
    addEventListener("dragover", onDrag);
    addEventListener("drop", onDrag);
    return () => {
      removeEventListener("dragover", onDrag);
      removeEventListener("drop", onDrag);
    };
  }, [dispatch, refuse]);
}
