import type { Virtualizer } from "@tanstack/react-virtual";

/** Scrolls a near item just into view, and a far one to the middle, where it shows even if heights were misjudged. */
export function reveal(list: Virtualizer<HTMLDivElement, Element>, index: number) {
  const isNear = list.getVirtualItems().some((item) => item.index === index);
  list.scrollToIndex(index, { align: isNear ? "auto" : "center" });
}
