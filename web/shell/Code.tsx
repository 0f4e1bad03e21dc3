// The main pane: the step's code and lanes, under what there is to say about them.

import { Copy, PanelBottom } from "lucide-react";
import { useState } from "react";
import { Listing } from "../features/code/Listing";
import { Search } from "../features/code/Search";
import { useNearbyFrames } from "../features/code/useNearbyFrames";
import { ViewMenu } from "../features/code/ViewMenu";
import { CompareBar } from "../features/compare/CompareBar";
import { Commands } from "../features/editor/Commands";
import { FindingBar } from "../features/findings/FindingBar";
import { About } from "../features/passes/About";
import { ReplayNotice } from "../features/passes/ReplayNotice";
import { StepMenu } from "../features/passes/StepMenu";
import { StepStatus } from "../features/passes/StepStatus";
import { LinkCheck } from "../features/share/LinkCheck";
import { usePage } from "../state/context";
import { isScheduler, warningsOf } from "../state/steps";
import { CopyButton } from "../ui/CopyButton";
import { IconButton } from "../ui/IconButton";
import { Section } from "../ui/Section";

export function Code() {
  const { exploration, isStale, step, state, show } = usePage();
  const [showsAbout, setShowsAbout] = useState(false);
  const nearby = useNearbyFrames();
  if (!step) return <NoCode />;

  const { moment, ask, outcome, caveat } = step;
  const [warning, ...otherWarnings] = exploration?.run ? warningsOf(exploration.run, step.index) : [];
  const hasMovedNothing = outcome && !outcome.failure && outcome.changes.added + outcome.changes.removed === 0;
  const tools = (
    <>
      <StepStatus step={step} />
      <Search step={step} />
      <ViewMenu />
      <StepMenu step={step} showsAbout={showsAbout} toggleAbout={() => setShowsAbout(!showsAbout)} />
      <CopyButton
        key={`${step.index} ${moment?.decisions}`}
        className="control quiet icon"
        label="Copy MIR"
        disabled={!moment || isStale}
        text={() => (moment ? ask((explorer) => explorer.mir(moment.step, moment.decisions)) : "")}
      >
        <Copy aria-hidden />
      </CopyButton>
      <IconButton
        icon={PanelBottom}
        label="Inspector"
        aria-pressed={state.tab !== undefined}
        onClick={() => show({ tab: state.tab ? undefined : "why" })}
      />
    </>
  );
  return (
    <Section title="Code" className="code" tools={tools}>
      {showsAbout && step.manual.length > 0 && <About step={step} />}
      <LinkCheck step={step} />
      {(state.compare || exploration?.run?.plan.comparesLogs) && <CompareBar step={step} />}
      <ReplayNotice step={step} />
      {outcome?.failure && <p className="notice failure">{outcome.failure.message}</p>}
      {caveat && <p className="notice">{caveat}</p>}
      {warning && (
        <p className="notice">
          Warning: {warning.message} {otherWarnings.length > 0 && `Findings has ${otherWarnings.length} more.`}
        </p>
      )}
      <FindingBar step={step} />
      <Listing
        key={`${exploration?.textId} ${exploration?.triple} ${exploration?.functionName}`}
        step={step}
        nearby={nearby}
      />
      {/* Under the code, which then stays still as these come and go. */}
      {exploration?.isOfLastGoodText && (
        <p className="footnote warning" role="status">
          This is the last text that could be read. Findings says what is wrong with the new one.
        </p>
      )}
      {isScheduler(step) && state.tab !== "schedule" && (
        <p className="footnote">
          {hasMovedNothing && "The scheduler has kept the order. "}
          <button type="button" className="link" onClick={() => show({ tab: "schedule" })}>
            Show the pressure before and after, and the dependences
          </button>
        </p>
      )}
      {state.focus && (
        <p className="footnote">
          Folded to the instructions that name {state.focus}.{" "}
          <button type="button" className="link" onClick={() => show({ focus: undefined })}>
            Unfold
          </button>
        </p>
      )}
      {state.base && (
        <p className="footnote">
          Every step is compared with {state.base}.{" "}
          <button type="button" className="link" onClick={() => show({ base: undefined })}>
            Stop diffing
          </button>
        </p>
      )}
    </Section>
  );
}

function NoCode() {
  const { exploration, isStale, state } = usePage();
  const isWorking = isStale || !exploration?.isFinished;
  let reason = "There is no function to show. Findings says why.";
  if (exploration?.isCancelled) reason = "The text was not read to its end.";
  if (state.source === "") reason = "Paste MIR or an llc log, or drop a file.";
  return (
    <Section title="Code" className="code empty">
      <div>
        <p>{isWorking ? "Reading the text…" : reason}</p>
        {!isWorking && <Commands />}
      </div>
    </Section>
  );
}
