import { useSyncExternalStore } from "react";

/** A phone, in either orientation. */
export const compactScreen = matchMedia("(width < 760px), (height < 480px)");

function subscribe(listener: () => void) {
  compactScreen.addEventListener("change", listener);
  return () => compactScreen.removeEventListener("change", listener);
}

export function useIsCompact(): boolean {
  return useSyncExternalStore(subscribe, () => compactScreen.matches);
}
