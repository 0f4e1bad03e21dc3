import "../../ui/syntax/syntax.css";
import { Fragment, memo } from "react";
import type { Change, Line } from "../../backend/model";
import type { View } from "../../state/state";
import type { ColouredPart, Word } from "./words";

interface Props {
  line: Line | undefined;
  /** The line's text, as far as it is folded. */
  parts: ColouredPart[];
  indent: number;
  isHighlighted: boolean;
  /** The rows of its other slots follow. */
  isOpen: boolean;
  select(register: string | undefined, view: View): void;
  show(view: View): void;
}

export const SIGNS: Record<Change, string> = {
  none: "",
  added: "+",
  removed: "−",
  editedFrom: "was",
  editedTo: "~",
  movedFrom: "was",
  movedUp: "↑",
  movedDown: "↓",
};

export function textOf({ pieces }: Line): string {
  return pieces.map(({ text }) => text).join("");
}

export const Row = memo(function Row(props: Props) {
  const { line, parts, indent, isHighlighted, isOpen, select, show } = props;
  if (!line) return <div className="row absent" />;
  const { instruction, slot, change, depth, assignments, remarks, inOtherMode } = line;
  const instructions = instruction === undefined ? [] : [instruction];

  function renderWord({ kind, text, colour, isSelected }: Word, index: number) {
    if (kind === "plain") return text;
    if (kind !== "register") {
      return (
        <span key={index} className={`token-${kind}`}>
          {text}
        </span>
      );
    }
    return (
      // biome-ignore lint/a11y: a real button is a box of its own, which is slow to lay out. The key `r` does the same.
      <span
        key={index}
        role="button"
        className="token-register"
        data-colour={colour}
        aria-pressed={Boolean(isSelected)}
        onClick={() => select(isSelected && isHighlighted ? undefined : text, { instructions })}
      >
        {text}
      </span>
    );
  }

  function renderPart({ text, changed, fold, words }: ColouredPart, index: number) {
    // The text is still there for a copy and for a screen reader.
    if (fold) {
      return (
        <span key={index} className={`folded ${fold}`} data-changed={changed} title={text.replace(/^, /, "")}>
          <span>{text}</span>
        </span>
      );
    }
    const Wrapper = changed ? "mark" : Fragment;
    return <Wrapper key={index}>{words.map(renderWord)}</Wrapper>;
  }

  const classes = [
    "row",
    depth === 0 && "starts-block",
    inOtherMode && "other-mode",
    /[erd]$/.test(slot ?? "") && "instant",
    remarks.some(({ isFinding }) => isFinding) && "evidence",
  ];
  return (
    <div className={classes.filter(Boolean).join(" ")} data-change={change} aria-current={isHighlighted}>
      {instruction !== undefined && slot ? (
        <button
          type="button"
          className="slot"
          tabIndex={-1}
          aria-expanded={isOpen}
          onClick={() => show(isOpen ? { slots: undefined } : { instructions, slots: true })}
        >
          {slot}
        </button>
      ) : (
        <span className="slot">{slot}</span>
      )}
      <span className="sign">{SIGNS[change]}</span>
      <span className="text">
        <code style={{ paddingLeft: `${indent * depth}ch` }}>{parts.map(renderPart)}</code>
        {remarks.map(({ text, isFinding }) => (
          <span key={text} className={isFinding ? "remark finding" : "remark"} title={text}>
            {text}
          </span>
        ))}
        {assignments.length > 0 && <span className="remark assignments">{assignments.join(", ")}</span>}
      </span>
    </div>
  );
}, looksTheSame);

/** Each window of rows has new objects for the same lines. */
function looksTheSame(before: Props, after: Props): boolean {
  const isAlike = (first: unknown, second: unknown) =>
    first === second || (typeof first === "object" && JSON.stringify(first) === JSON.stringify(second));
  return (Object.keys(after) as (keyof Props)[]).every((name) => isAlike(before[name], after[name]));
}
