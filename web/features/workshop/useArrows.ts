import { useEffect, useEffectEvent } from "react";

/** A presenter's remote sends the page keys. */
const DIRECTIONS: Record<string, "back" | "forward"> = {
  ArrowLeft: "back",
  PageUp: "back",
  ArrowRight: "forward",
  PageDown: "forward",
};

export function useArrows(handlers: { back(): void; forward(): void }) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const direction = DIRECTIONS[event.key];
    const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!direction || isModified || (event.target as HTMLElement).closest("input, dialog")) return;
    event.preventDefault();
    handlers[direction]();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
