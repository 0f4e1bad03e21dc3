import "../features/code/code.css";
import type { Exploration } from "../backend/exploration";
import type { Layout } from "../backend/model";
import { Listing } from "../features/code/Listing";
import { Search } from "../features/code/Search";
import { usePreparedSteps } from "../features/code/usePreparedSteps";
import { CompareBar } from "../features/compare/CompareBar";
import { FindingBar } from "../features/findings/FindingBar";
import { StepBar } from "../features/passes/StepBar";
import { LinkCheck } from "../features/share/LinkCheck";
import { usePage } from "../state/context";
import { useKeys } from "../ui/keys";
import { Hint, Section } from "../ui/Section";

const LAYOUTS: [Layout, string][] = [
  ["unified", "Unified"],
  ["sideBySide", "Side by side"],
  ["result", "Result only"],
];

export function Code() {
  const { exploration, step, state, show } = usePage();
  const position = LAYOUTS.findIndex(([layout]) => layout === (state.layout ?? "unified"));
  useKeys({ layout: () => show({ layout: LAYOUTS[(position + 1) % LAYOUTS.length]?.[0] }) });

  usePreparedSteps();

  if (!step) {
    return (
      <Section title="Code">
        <Hint>{whyNone(exploration)}</Hint>
      </Section>
    );
  }

  const finding = step.frame?.finding === undefined ? undefined : step.verdict?.findings[step.frame.finding];
  const tools = (
    <>
      {state.focus && (
        <button type="button" className="control chosen" onClick={() => show({ focus: undefined })}>
          Folded to {state.focus}. Unfold
        </button>
      )}
      <Search step={step} />
      {!state.compare && (
        <span className="layouts">
          {LAYOUTS.map(([layout, name], index) => (
            <button
              key={layout}
              type="button"
              className="control"
              aria-pressed={index === position}
              onClick={() => show({ layout })}
            >
              {name}
            </button>
          ))}
        </span>
      )}
    </>
  );
  return (
    <Section title="Code" tools={tools}>
      <StepBar step={step} />
      <LinkCheck step={step} />
      {state.compare && <CompareBar flags={state.compare} step={step} />}
      {step.outcome?.failure && <p className="notice failure">{step.outcome.failure.message}</p>}
      {step.caveat && <p className="notice">{step.caveat}</p>}
      {finding && <FindingBar step={step} finding={finding} />}
      <Listing key={`${exploration?.triple} ${exploration?.functionName}`} step={step} />
    </Section>
  );
}

function whyNone(exploration: Exploration | undefined): string {
  if (exploration?.isCancelled) return "The text was not read to its end.";
  return exploration?.isFinished ? "There is no function to show. Findings says why." : "Loading…";
}
