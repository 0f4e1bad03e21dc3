import { createContext, use } from "react";
import type { Place } from "../backend/model";
import type { Dispatch, State, View } from "./state";
import type { Step } from "./steps";
import type { PageExploration } from "./useExploration";
import type { Survey } from "./useSurvey";

/** What every part of the page may read, and the ways to change it. */
export interface Page {
  state: State;
  dispatch: Dispatch;
  show(view: View): void;
  exploration: PageExploration | undefined;
  /** The exploration is of an earlier text or earlier flags, and the next is on its way. */
  isStale: boolean;
  step: Step | undefined;
  /** The checks of all the functions, where the text has several. */
  survey?: Survey;
  /** Why a paste, a file or a link was not taken. */
  refusal?: string;
  refuse(reason: string): void;
  /** Brings the editor, with `place` selected. */
  edit(place?: Place): void;
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  return use(PageContext) as Page;
}
