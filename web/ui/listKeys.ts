import type { KeyboardEvent } from "react";

const DISTANCES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, End: Infinity, Home: -Infinity };

/** The key handler of a listbox. `move` hears how many options to go down. */
export function listKeys(move: (distance: number) => void) {
  return (event: KeyboardEvent) => {
    const distance = DISTANCES[event.key];
    if (distance === undefined) return;
    event.preventDefault();
    move(distance);
  };
}
