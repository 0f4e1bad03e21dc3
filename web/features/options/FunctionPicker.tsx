import { usePage } from "../../state/context";
import { markOf } from "../findings/coverage";

/** Each function has the checker's mark once it has been checked. */
export function FunctionPicker() {
  const { exploration, survey, dispatch } = usePage();
  const names = [...new Set(exploration?.functions)];
  if (names.length === 0) return null;
  return (
    <select
      className="control function-picker"
      aria-label="Function"
      title="Function"
      value={exploration?.functionName ?? ""}
      onChange={(event) => dispatch({ type: "request", request: { function: event.target.value } })}
    >
      {names.map((name) => (
        <option key={name} value={name}>
          {name + markOf(survey?.checks.get(name))}
        </option>
      ))}
    </select>
  );
}
