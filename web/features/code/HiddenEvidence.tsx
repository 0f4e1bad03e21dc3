import type { EvidenceRow } from "../../backend/model";
import { ROW_HEIGHT, rowSpan, type Span } from "../lanes/rows";
import { textOf } from "./Row";

interface Props {
  evidence: EvidenceRow[];
  viewport: Span;
  scrollTo(top: number): void;
}

/** Quotes the cause or the effect of a finding while it is scrolled out of sight. */
export function HiddenEvidence({ evidence, viewport, scrollTo }: Props) {
  const hidden = evidence.filter(({ row }) => {
    const middle = rowSpan(row).top + ROW_HEIGHT / 2;
    return middle < viewport.top || middle > viewport.bottom;
  });
  if (hidden.length === 0) return null;
  return (
    <ul className="hidden-evidence" aria-label="Out of sight">
      {hidden.map(({ row, line }) => (
        <li key={row}>
          <button type="button" onClick={() => scrollTo(rowSpan(row).top - (viewport.bottom - viewport.top) / 2)}>
            <b>
              {rowSpan(row).top < viewport.top ? "↑" : "↓"} {line.slot}{" "}
              {line.remarks.find(({ isFinding }) => isFinding)?.text}
            </b>{" "}
            <code>{textOf(line)}</code>
          </button>
        </li>
      ))}
    </ul>
  );
}
