import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useId, useRef } from "react";
import type { Ask } from "../../backend/exploration";
import { useSlice } from "../../backend/hooks";
import { listKeys } from "../../ui/listKeys";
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
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({ count, getScrollElement: () => scroller.current, estimateSize: () => 44, overscan: 4 });
  const items = list.getVirtualItems();
  const decisionAt = useSlice(ask, step, items, (explorer, start, end) => explorer.decisionsIn(step, start, end));
  useEffect(() => {
    if (made !== undefined) reveal(list, Math.max(0, made - 1));
  }, [list, made]);
  const isDrawn = items.some(({ index }) => index + 1 === made && decisionAt(index));

  return (
    <div
      ref={scroller}
      className="decisions scrolls"
      role="listbox"
      aria-label="Decisions"
      aria-activedescendant={isDrawn ? `${id}${made}` : undefined}
      aria-busy={items.length === 0 || items.some(({ index }) => !decisionAt(index))}
      tabIndex={0}
      onKeyDown={listKeys((distance) => goTo(Math.max(1, (made ?? 0) + distance)))}
    >
      <div style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const decision = decisionAt(index);
          return (
            decision && (
              // biome-ignore lint/a11y: the listbox holds the focus and takes the keys.
              <div
                key={index}
                ref={list.measureElement}
                id={`${id}${index + 1}`}
                role="option"
                className={index >= (made ?? Infinity) ? "decision to-come" : "decision"}
                aria-selected={index + 1 === made}
                aria-posinset={index + 1}
                aria-setsize={count}
                data-index={index}
                style={{ top: start }}
                onClick={() => goTo(index + 1)}
              >
                <span className="tag">{decision.kind}</span> <Prose text={decision.sentence} />
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}
