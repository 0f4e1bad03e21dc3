import "../../ui/syntax/syntax.css";
import { Fragment, memo } from "react";
import type { Change, Line, Ribbon } from "../../backend/model";
import type { View } from "../../state/state";
import { tokenize } from "../../ui/syntax/tokens";
import { colourOf } from "../lanes/colour";

interface Props {
  line: Line | undefined;
  isHighlighted: boolean;
  /** The rows of its other slots follow. */
  isOpen: boolean;
  /** By each name that the code has for them. */
  ribbons: Map<string, Ribbon>;
  register: string | undefined;
  show(view: View): void;
}

export const SIGNS: Record<Change, string> = { none: "", added: "+", removed: "−", editedFrom: "was", editedTo: "~" };

export const Row = memo(function Row({ line, isHighlighted, isOpen, ribbons, register, show }: Props) {
  if (!line) return <div className="row absent" />;
  const { instruction, slot, change, depth, pieces, assignments, remarks, inOtherMode } = line;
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
          onClick={() => show({ register: text === register && isHighlighted ? undefined : text, instructions })}
        >
          {text}
        </button>
      ) : (
        <span key={offset} className={text === "renamable" ? "token-keyword renamable" : `token-${kind}`}>
          {text}
        </span>
      );
    });
  }

  const classes = [
    "row",
    depth === 0 && "starts-block",
    inOtherMode && "other-mode",
    /[erd]$/.test(slot ?? "") && "instant",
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
        <code style={{ marginLeft: `${2 * depth}ch` }}>
          {pieces.map(({ text, changed }, index) => {
            const Wrapper = changed ? "mark" : Fragment;
            // biome-ignore lint/suspicious/noArrayIndexKey: pieces have no identity but their position.
            return <Wrapper key={index}>{renderTokens(text)}</Wrapper>;
          })}
        </code>
      </span>
      {remarks.map(({ text, isFinding }) => (
        <span key={text} className={isFinding ? "remark finding" : "remark"} title={text}>
          {text}
        </span>
      ))}
      {assignments.length > 0 && <span className="remark assignments">{assignments.join(", ")}</span>}
    </div>
  );
});
