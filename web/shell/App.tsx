import { useCallback, useEffect, useReducer, useRef, useState } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { Decisions } from "../features/decisions/Decisions";
import type { EditorHandle } from "../features/editor/Editor";
import { useFileDrop } from "../features/editor/files";
import { Input } from "../features/editor/Input";
import { firstExample } from "../features/examples/examples";
import { Findings } from "../features/findings/Findings";
import { Inspector } from "../features/inspector/Inspector";
import { Toolbar } from "../features/options/Toolbar";
import { Passes } from "../features/passes/Passes";
import { Note } from "../features/share/Note";
import { isInWorkshop } from "../features/workshop/address";
import { PageContext } from "../state/context";
import { type Arrival, arrive, record } from "../state/history";
import { type Action, reduce, type View } from "../state/state";
import { currentStep } from "../state/steps";
import { useExploration } from "../state/useExploration";
import { Code } from "./Code";
import { Embed } from "./Embed";
import { Menu } from "./Menu";

const isEmbedded = new URLSearchParams(location.search).has("embed");

export function App({ arrival }: { arrival: Arrival }) {
  const [state, apply] = useReducer(reduce, arrival.state);
  const [refusal, refuse] = useState(arrival.refusal);
  const dispatch = useCallback((action: Action) => {
    if (action.type !== "view") refuse(undefined);
    apply(action);
  }, []);
  const show = useCallback((view: View) => apply({ type: "view", view }), []);

  useEffect(() => record(state), [state]);
  useEffect(() => {
    async function onTravel() {
      if (isInWorkshop()) return;
      const { state, refusal } = await arrive(firstExample);
      apply({ type: "open", state });
      refuse(refusal);
    }
    addEventListener("popstate", onTravel);
    return () => removeEventListener("popstate", onTravel);
  }, []);
  useFileDrop(dispatch, refuse);

  const { exploration, isStale, retry } = useExploration(state);
  const step = exploration?.run && currentStep(exploration.run, state);
  return (
    <PageContext value={{ state, dispatch, show, exploration, isStale, step, refuse }}>
      {isEmbedded ? <Embed refusal={refusal} /> : <Workbench refusal={refusal} retry={retry} />}
    </PageContext>
  );
}

function Workbench({ refusal, retry }: { refusal: string | undefined; retry(): void }) {
  const editor = useRef<EditorHandle>(null);
  return (
    <div className="app">
      <header>
        <Menu />
        <Toolbar />
        <Note />
      </header>
      <main>
        <Group>
          <Panel defaultSize={innerWidth < 1200 ? 220 : 290} minSize={160}>
            <Group orientation="vertical">
              <Panel minSize={80}>
                <Passes />
              </Panel>
              <Separator aria-label="Resize Passes" />
              <Panel defaultSize="30%" minSize={60}>
                <Findings refusal={refusal} retry={retry} reveal={(place) => editor.current?.reveal(place)} />
              </Panel>
            </Group>
          </Panel>
          <Separator aria-label="Resize Code" />
          <Panel minSize={320}>
            <Group orientation="vertical">
              <Panel minSize={120}>
                <Code />
              </Panel>
              <Separator aria-label="Resize the lower panes" />
              <Panel defaultSize="30%" minSize={60}>
                <Group>
                  <Panel defaultSize="28%" minSize={120}>
                    <Input ref={editor} />
                  </Panel>
                  <Separator aria-label="Resize Input" />
                  <Panel defaultSize="28%" minSize={120}>
                    <Decisions />
                  </Panel>
                  <Separator aria-label="Resize Decisions" />
                  <Panel minSize={120}>
                    <Inspector />
                  </Panel>
                </Group>
              </Panel>
            </Group>
          </Panel>
        </Group>
      </main>
    </div>
  );
}
