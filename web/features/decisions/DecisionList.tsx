import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef } from "react";
import type { Ask } from "../../backend/exploration";
import { useSlice } from "../../backend/hooks";
import { reveal } from "../../ui/reveal";
import { Prose } from "../../ui/Section";

interface Props {
  ask: Ask;
  step: number;
  count: number;
  /** Absent while the whole pass is shown. */
  made: number | undefined;
  goTo(made: number): void;
}

/** Only the decisions on screen are put into words. */
export function DecisionList({ ask, step, count, made, goTo }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({ count, getScrollElement: () => scroller.current, estimateSize: () => 44, overscan: 4 });
  const items = list.getVirtualItems();
  const decisionAt = useSlice(ask, step, items, (explorer, start, end) => explorer.decisionsIn(step, start, end));
  useEffect(() => {
    if (made !== undefined) reveal(list, Math.max(0, made - 1));
  }, [list, made]);

  return (
    <div ref={scroller} className="decisions scrolls" aria-busy={items.some(({ index }) => !decisionAt(index))}>
      <ul style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const decision = decisionAt(index);
          return (
            decision && (
              <li key={index} ref={list.measureElement} data-index={index} style={{ top: start }}>
                <button
                  type="button"
                  className={index >= (made ?? Infinity) ? "to-come" : undefined}
                  aria-current={index + 1 === made}
                  onClick={() => goTo(index + 1)}
                >
                  <span className="tag">{decision.kind}</span> <Prose text={decision.sentence} />
                </button>
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}
