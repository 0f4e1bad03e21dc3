import { usePage } from "../../state/context";
import { commandLine } from "../../state/flags";
import type { FlagLine } from "../../state/state";

/** A command line, which takes effect on Enter or on leaving the field. */
export function FlagsField({ label, field }: { label: string; field: FlagLine["field"] }) {
  const { state, dispatch } = usePage();
  const typed = state.flagLine?.field === field ? state.flagLine : undefined;
  const enter = () => typed && dispatch({ type: "typeFlags", line: { ...typed, isEntered: true } });
  return (
    <label className="flags">
      {label}
      <input
        type="text"
        className="control"
        placeholder="as for llc"
        spellCheck={false}
        value={typed?.text ?? commandLine(state[field] ?? [])}
        onChange={({ target }) =>
          dispatch({ type: "typeFlags", line: { field, text: target.value, isEntered: false } })
        }
        onBlur={enter}
        onKeyDown={(event) => event.key === "Enter" && enter()}
      />
    </label>
  );
}
