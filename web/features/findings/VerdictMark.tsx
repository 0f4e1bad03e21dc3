import type { VerdictView } from "../../backend/model";

export function describeVerdict({ kind, detail, findings }: VerdictView): string {
  if (kind === "findings") return findings.length === 1 ? "1 finding" : `${findings.length} findings`;
  const word = { proved: "Proved", tested: "Tested", undecided: "Undecided" }[kind];
  return detail ? `${word}: ${detail}` : `${word}.`;
}

/** A shape as well as a colour. Without a verdict it keeps the room for one. */
export function VerdictMark({ verdict }: { verdict: VerdictView | undefined }) {
  if (!verdict) return <span className="verdict" />;
  const label = verdict.kind === "findings" ? describeVerdict(verdict) : verdict.kind;
  return <span className={`verdict ${verdict.kind}`} role="img" aria-label={label} title={describeVerdict(verdict)} />;
}
