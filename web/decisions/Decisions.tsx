import "./decisions.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useRef, useState } from "react";
import { Hint, Section } from "../app/Section";
import type { Dispatch } from "../app/state";
import { useAnswer } from "../backend/hooks";
import type { DecisionView } from "../backend/model";
import type { Step } from "../passes/steps";

interface Props {
  step: Step | undefined;
  dispatch: Dispatch;
}

export function Decisions({ step, dispatch }: Props) {
  const count = step?.outcome?.decisions;
  return (
    <Section title="Decisions" tools={count ? <span>{count}</span> : undefined}>
      {step && count ? <DecisionList key={step.name} step={step} dispatch={dispatch} /> : null}
      {step && count === 0 && (
        <Hint>
          {step.index === 0 ? "Choose a pass to see what it decided, and why." : `${step.name} reported none.`}
        </Hint>
      )}
    </Section>
  );
}

function DecisionList({ step: { ask, index: step }, dispatch }: Props & { step: Step }) {
  const decisions = useAnswer(
    ask,
    useCallback((explorer) => explorer.decisions(step), [step]),
  );
  const [chosen, setChosen] = useState<DecisionView>();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: decisions?.length ?? 0,
    getScrollElement: () => scroller.current,
    estimateSize: () => 44,
    overscan: 8,
  });

  function choose(decision: DecisionView) {
    setChosen(decision);
    dispatch({ type: "view", view: { instructions: [...decision.instructions], register: decision.registers[0] } });
  }

  return (
    <div ref={scroller} className="decisions scrolls">
      <ul style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const decision = decisions?.[index] as DecisionView;
          return (
            <li key={index} ref={list.measureElement} data-index={index} style={{ top: start }}>
              <button type="button" aria-current={decision === chosen} onClick={() => choose(decision)}>
                <span className="kind">{decision.kind}</span> {decision.sentence}
              </button>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
