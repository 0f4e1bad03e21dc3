import "./code.css";
import { useState } from "react";
import { Hint, Section } from "../app/Section";
import type { Dispatch, State } from "../app/state";
import type { Exploration } from "../backend/explore";
import type { Layout } from "../backend/model";
import { Legend } from "../lanes/Legend";
import { About } from "../passes/About";
import type { Step } from "../passes/steps";
import { Listing } from "./Listing";

interface Props {
  exploration: Exploration | undefined;
  step: Step | undefined;
  state: State;
  /** The exploration is of an earlier text or earlier settings. */
  isStale: boolean;
  dispatch: Dispatch;
}

const LAYOUTS: [Layout, string][] = [
  ["unified", "Unified"],
  ["sideBySide", "Side by side"],
  ["result", "Result only"],
];

export function Code({ exploration, step, state, isStale, dispatch }: Props) {
  const [showsAbout, setShowsAbout] = useState(false);
  const tools = step && (
    <>
      {step.index > 0 && (
        <>
          <span>This step was computed by Lanescope, not by llc.</span>
          <button
            type="button"
            className="control"
            aria-pressed={showsAbout}
            onClick={() => setShowsAbout(!showsAbout)}
          >
            About this pass
          </button>
        </>
      )}
      <span className="layouts">
        {LAYOUTS.map(([layout, name]) => (
          <button
            key={layout}
            type="button"
            className="control"
            aria-pressed={layout === state.layout}
            onClick={() => dispatch({ type: "view", view: { layout } })}
          >
            {name}
          </button>
        ))}
      </span>
      <CopyButton key={step.index} step={step} />
    </>
  );

  return (
    <Section title="Code" tools={tools}>
      {step?.outcome?.failure && <p className="notice failure">{step.outcome.failure.message}</p>}
      {step?.caveat && <p className="notice">{step.caveat}</p>}
      {step && step.index > 0 && showsAbout && <About step={step} />}
      {step ? (
        <>
          <Listing
            key={`${exploration?.triple} ${exploration?.functionName}`}
            {...{ step, state, isStale, dispatch }}
          />
          <Legend />
        </>
      ) : (
        <Hint>{exploration ? "There is no function to show. Findings says why." : "Loading…"}</Hint>
      )}
    </Section>
  );
}

function CopyButton({ step }: { step: Step }) {
  const [status, setStatus] = useState<string>();

  async function copy() {
    const mir = await step.ask((explorer) => explorer.mir(step.result));
    try {
      await navigator.clipboard.writeText(mir);
      setStatus("Copied");
    } catch {
      setStatus("The browser refused");
    }
  }

  return (
    <button
      type="button"
      className="control"
      disabled={!step.outcome}
      onClick={copy}
      onBlur={() => setStatus(undefined)}
      onPointerLeave={() => setStatus(undefined)}
    >
      {status ?? "Copy MIR"}
    </button>
  );
}
