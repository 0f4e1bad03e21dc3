// Owns the explorer's state, and gives it to the layout that fits the address.

import "./shell.css";
import "./compact.css";
import { useCallback, useEffect, useReducer, useState } from "react";
import type { Place } from "../backend/model";
import { usePasteAndDrop } from "../features/editor/files";
import { firstExample } from "../features/examples/examples";
import { isInWorkshop } from "../features/workshop/address";
import { PageContext } from "../state/context";
import { type Arrival, arrive, isInFrame, pushRecent, record } from "../state/history";
import type { Entry } from "../state/recent";
import { type Action, reduce, type State, stateOf, type View } from "../state/state";
import { currentStep } from "../state/steps";
import { useExploration } from "../state/useExploration";
import { useFlagLine } from "../state/useFlagLine";
import { useSurvey } from "../state/useSurvey";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { compactScreen } from "../ui/screen";
import { Embed } from "./Embed";
import { SaveText, Unsaved } from "./Unsaved";
import { Workbench } from "./Workbench";

export function App({ arrival }: { arrival: Arrival }) {
  const [state, apply] = useReducer(reduce, arrival.state, forThisScreen);
  const [refusal, refuse] = useState(arrival.refusal);
  const [saveFailure, setSaveFailure] = useState<string>();
  /** Present while the editor is open. */
  const [editorVisit, visitEditor] = useState<{ place?: Place }>();

  const dispatch = useCallback((action: Action) => {
    if (action.type !== "view") refuse(undefined);
    if (action.type === "open" || (action.type === "paste" && !action.isIntoEditor)) visitEditor(undefined);
    apply(action.type === "open" ? { ...action, state: forThisScreen(action.state) } : action);
  }, []);
  const show = useCallback((view: View) => apply({ type: "view", view }), []);
  const edit = useCallback((place?: Place) => visitEditor({ place }), []);

  const followHistory = useCallback(async () => {
    if (isInWorkshop()) return;
    const { state, refusal } = await arrive(firstExample);
    apply({ type: "restore", state: forThisScreen(state) });
    refuse(refusal);
  }, []);
  function reopen(entry: Entry) {
    pushRecent(entry);
    followHistory();
  }
  useEffect(() => record(state, setSaveFailure), [state]);
  useEffect(() => {
    addEventListener("popstate", followHistory);
    return () => removeEventListener("popstate", followHistory);
  }, [followHistory]);
  usePasteAndDrop(dispatch, refuse);
  useFlagLine(state.flagLine, dispatch, refuse);

  const latest = useExploration(state, editorVisit !== undefined);
  const { exploration } = latest;
  const isStale = latest.isStale || Boolean(state.flagLine?.isEntered);
  const survey = useSurvey(exploration);
  const step = exploration.run && currentStep(exploration.run, state);

  function recover(retry: () => void) {
    const { source, after, unpaired, pack, flags, ownFlags, note, isOwn, textId } = state;
    const startOver = () => {
      apply({
        type: "restore",
        state: stateOf({ source, after, unpaired, pack, flags, ownFlags, note, isOwn, textId }),
      });
      retry();
    };
    return (
      <>
        <button type="button" className="control primary" onClick={startOver}>
          Go back to the input
        </button>
        <SaveText />
      </>
    );
  }

  return (
    <PageContext value={{ state, dispatch, show, exploration, isStale, step, survey, refusal, refuse, edit }}>
      <ErrorBoundary actions={recover}>
        {isInFrame ? (
          <Embed />
        ) : (
          <Workbench editorVisit={editorVisit} closeEditor={() => visitEditor(undefined)} reopen={reopen}>
            {saveFailure && <Unsaved cause={saveFailure} />}
          </Workbench>
        )}
      </ErrorBoundary>
    </PageContext>
  );
}

/** A phone opens on the code, and has room for the inspector only when its reader asks for it. */
function forThisScreen(state: State): State {
  return compactScreen.matches && state.tab ? { ...state, tab: undefined } : state;
}
