import "../../ui/syntax/syntax.css";
import { Fragment, memo } from "react";
import type { Change, Line, Ribbon } from "../../backend/model";
import type { View } from "../../state/state";
import { tokenize } from "../../ui/syntax/tokens";
import { colourOf } from "../lanes/colour";
import type { Part } from "./fold";

interface Props {
  line: Line | undefined;
  /** The line's text, as far as it is folded. */
  parts: Part[];
  indent: number;
  isHighlighted: boolean;
  /** The rows of its other slots follow. */
  isOpen: boolean;
  /** By each name that the code has for them. */
  ribbons: Map<string, Ribbon>;
  register: string | undefined;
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
  const { line, parts, indent, isHighlighted, isOpen, ribbons, register, select, show } = props;
  if (!line) return <div className="row absent" />;
  const { instruction, slot, change, depth, assignments, remarks, inOtherMode } = line;
  const instructions = instruction === undefined ? [] : [instruction];

  function renderTokens(text: string) {
    return tokenize(text).map(({ kind, text, offset }) => {
      if (kind === "plain") return text;
      const ribbon = ribbons.get(text);
      return kind === "register" || ribbon ? (
        <button
          key={offset}
          type="button"
          className="token-register"
          style={ribbon && colourOf(ribbon)}
          tabIndex={-1}
          aria-pressed={text === register}
          onClick={() => select(text === register && isHighlighted ? undefined : text, { instructions })}
        >
          {text}
        </button>
      ) : (
        <span key={offset} className={`token-${kind}`}>
          {text}
        </span>
      );
    });
  }

  function renderPart({ text, changed, fold }: Part, index: number) {
    // The text is still there for a copy and for a screen reader.
    if (fold) {
      return (
        <span key={index} className={`folded ${fold}`} data-changed={changed} title={text.replace(/^, /, "")}>
          <span>{text}</span>
        </span>
      );
    }
    const Wrapper = changed ? "mark" : Fragment;
    return <Wrapper key={index}>{renderTokens(text)}</Wrapper>;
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
});
