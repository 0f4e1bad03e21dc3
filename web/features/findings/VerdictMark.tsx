import type { VerdictView } from "../../backend/model";
import { counted } from "../../ui/Section";

const WORDS = { proved: "Proved", tested: "Not proved, only tested", undecided: "Undecided" };

export function describeVerdict({ kind, detail, findings }: VerdictView): string {
  if (kind === "findings") return `${counted(findings.length, "finding")}.`;
  return detail ? `${WORDS[kind]}: ${detail}` : `${WORDS[kind]}.`;
}

/** A shape as well as a colour. Without a verdict it keeps the room for one. */
export function VerdictMark({ verdict }: { verdict: VerdictView | undefined }) {
  if (!verdict) return <span className="verdict" />;
  const label = verdict.kind === "findings" ? counted(verdict.findings.length, "finding") : verdict.kind;
  return <span className={`verdict ${verdict.kind}`} role="img" aria-label={label} title={describeVerdict(verdict)} />;
}
