import { createContext, use } from "react";
import type { Dispatch, State, View } from "./state";
import type { Step } from "./steps";
import type { Steered } from "./useExploration";

/** What every part of the page may read, and the ways to change it. */
export interface Page {
  state: State;
  dispatch: Dispatch;
  show(view: View): void;
  exploration: Steered | undefined;
  /** The exploration is of an earlier text or earlier flags. */
  isStale: boolean;
  step: Step | undefined;
  /** Says why a paste, a file or a link was not taken. */
  refuse(reason: string): void;
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  return use(PageContext) as Page;
}
