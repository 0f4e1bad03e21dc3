import { useReducer, useRef } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { useExploration } from "../backend/hooks";
import { Code } from "../code/Code";
import { Decisions } from "../decisions/Decisions";
import { Editor, type EditorHandle } from "../editor/Editor";
import { firstExample } from "../examples/examples";
import { Findings } from "../findings/Findings";
import { Interval } from "../interval/Interval";
import { Passes } from "../passes/Passes";
import { currentStep } from "../passes/steps";
import { Toolbar } from "../toolbar/Toolbar";
import { exampleState, reduce } from "./state";

export function App() {
  const [state, dispatch] = useReducer(reduce, firstExample, exampleState);
  const exploration = useExploration(state.request);
  const editor = useRef<EditorHandle>(null);

  const isCurrent = exploration?.request === state.request;
  const run = exploration?.run;
  const step = run && currentStep(run, state.stepName);

  return (
    <div className="app">
      <Toolbar settings={state.request.settings} exploration={exploration} dispatch={dispatch} />
      <main>
        <Group>
          <Panel defaultSize={270} minSize={160}>
            <Group orientation="vertical">
              <Panel minSize={80}>
                <Passes run={run} step={step} isBusy={!isCurrent || !exploration.isFinished} dispatch={dispatch} />
              </Panel>
              <Separator />
              <Panel defaultSize="24%" minSize={60}>
                <Findings
                  refusal={state.refusal}
                  exploration={exploration}
                  reveal={(place) => editor.current?.reveal(place)}
                  dispatch={dispatch}
                />
              </Panel>
            </Group>
          </Panel>
          <Separator />
          <Panel minSize={320}>
            <Group orientation="vertical">
              <Panel minSize={120}>
                <Code exploration={exploration} step={step} state={state} isStale={!isCurrent} dispatch={dispatch} />
              </Panel>
              <Separator />
              <Panel defaultSize="24%" minSize={60}>
                <Group>
                  <Panel defaultSize="36%" minSize={120}>
                    <Editor
                      ref={editor}
                      source={state.request.source}
                      problems={isCurrent ? exploration.problems : undefined}
                      onEdit={(source) => dispatch({ type: "edit", source })}
                      onRefuse={(reason) => dispatch({ type: "refuse", reason })}
                    />
                  </Panel>
                  <Separator />
                  <Panel defaultSize="34%" minSize={120}>
                    <Decisions step={step} dispatch={dispatch} />
                  </Panel>
                  <Separator />
                  <Panel minSize={120}>
                    <Interval step={step} register={state.register} />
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
