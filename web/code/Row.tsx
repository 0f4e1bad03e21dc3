import "../syntax/syntax.css";
import { Fragment, memo } from "react";
import type { Dispatch } from "../app/state";
import type { Change, Line, Ribbon } from "../backend/model";
import { colourOf } from "../lanes/colour";
import { tokenize } from "../syntax/tokens";

interface Props {
  line: Line | undefined;
  isHighlighted: boolean;
  /** By each name that the code has for them. */
  ribbons: Map<string, Ribbon>;
  register: string | undefined;
  dispatch: Dispatch;
}

const SIGNS: Record<Change, string> = { none: "", added: "+", removed: "−", editedFrom: "was", editedTo: "~" };

export const Row = memo(function Row({ line, isHighlighted, ribbons, register, dispatch }: Props) {
  if (!line) return <div className="row absent" />;
  const { instruction, slot, change, depth, pieces, assignments } = line;
  const highlight = instruction === undefined ? [] : [instruction];

  function renderTokens(text: string) {
    return tokenize(text).map(({ kind, text, offset }) => {
      if (kind === "plain") return text;
      const ribbon = ribbons.get(text);
      return kind === "register" ? (
        <button
          key={offset}
          type="button"
          className="token-register"
          style={ribbon && colourOf(ribbon)}
          aria-pressed={text === register}
          onClick={() => dispatch({ type: "view", view: { register: text === register ? undefined : text } })}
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

  return (
    <div className={depth === 0 ? "row starts-block" : "row"} data-change={change} aria-current={isHighlighted}>
      <button
        type="button"
        className="slot"
        disabled={instruction === undefined || !slot}
        onClick={() => dispatch({ type: "view", view: { instructions: isHighlighted ? [] : highlight } })}
      >
        {slot}
      </button>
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
      {assignments.length > 0 && <span className="assignments">{assignments.join(", ")}</span>}
    </div>
  );
});
