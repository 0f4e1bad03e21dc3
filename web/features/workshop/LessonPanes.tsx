// The explorer's own panes, as many of them as a step asks for.

import "./panes.css";
import type { Exercise } from "../../backend/model";
import { usePage } from "../../state/context";
import { flagList } from "../../state/flags";
import { Hint, Section } from "../../ui/Section";
import { Listing } from "../code/Listing";
import { CompareBar } from "../compare/CompareBar";
import { Decisions } from "../decisions/Decisions";
import { FindingBar } from "../findings/FindingBar";
import { TABS } from "../inspector/tabs";
import { Passes } from "../passes/Passes";
import { ReplayNotice } from "../passes/ReplayNotice";
import type { PaneName } from "./settings";

/** Those that cannot give an answer away. */
const PANES_WHILE_ASKING: Record<Exercise["kind"], PaneName[]> = {
  live: [],
  coalesce: ["why", "registers", "cfg"],
  evict: ["why", "registers", "cfg"],
  assign: ["why", "cfg"],
  guilty: ["passes", "why", "registers", "cfg"],
};

interface Props {
  panes: PaneName[];
  /** The kind of the exercise that has yet to be answered. */
  asking: Exercise["kind"] | undefined;
  /** There is room for only one pane under the code. */
  isCramped: boolean;
}

export function LessonPanes({ panes, asking, isCramped }: Props) {
  const { step } = usePage();
  const shown = panes.filter((pane) => !asking || PANES_WHILE_ASKING[asking].includes(pane));
  const lower = shown.filter((pane) => pane !== "passes").slice(0, isCramped ? 1 : undefined);
  return (
    <div className="lesson-panes" data-asking={asking}>
      {shown.includes("passes") && <Passes />}
      <div className="code-and-panes">
        <Code asking={asking} />
        {lower.length > 0 && (
          <div className="lower">
            {lower.map((pane) => {
              if (pane === "decisions") return <Decisions key={pane} />;
              const { title, Content } = TABS[pane];
              return (
                <Section key={pane} title={title}>
                  {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
                  <div className="inspector scrolls" tabIndex={0}>
                    {step?.moment && <Content ask={step.ask} moment={step.moment} />}
                  </div>
                </Section>
              );
            })}
          </div>
        )}
      </div>
    </div>
  );
}

function Code({ asking }: Pick<Props, "asking">) {
  const { state, step, exploration } = usePage();
  const plan = exploration?.run?.plan;
  const bugs = asking === "guilty" ? [] : flagList(state.flags, "replay-bug");
  const tools = plan && (
    <>
      {!plan.isGeneric && <span>Subregister liveness {plan.subregLiveness ? "on" : "off"}</span>}
      {asking === "live" && <span className="tag">the ribbons are hidden until you answer</span>}
      {bugs.length > 0 && <span className="tag bug">replaying {bugs.join(", ")}</span>}
    </>
  );
  return (
    <Section title="Code" className="code" tools={tools} isBusy={!exploration}>
      {exploration?.crash && <p className="notice failure">The backend stopped: {exploration.crash}</p>}
      {!step && <Hint>{exploration ? "This step's code cannot be shown." : "Loading…"}</Hint>}
      {step && (state.compare || plan?.comparesLogs) && !asking && <CompareBar step={step} />}
      {step && !plan?.comparesLogs && <ReplayNotice step={step} />}
      {step?.outcome?.failure && <p className="notice failure">{step.outcome.failure.message}</p>}
      {step && <FindingBar step={step} />}
      {step && <Listing key={state.textId} step={step} isLesson />}
    </Section>
  );
}
