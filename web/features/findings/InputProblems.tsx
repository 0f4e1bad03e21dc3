// What is wrong with the text or the flags, and what may mend it.

import type { Problem } from "../../backend/model";
import { usePage } from "../../state/context";
import { flagValue, withFlag } from "../../state/flags";
import { Finding } from "./Finding";

export function InputProblems() {
  const { exploration, state, dispatch, show, edit } = usePage();
  const { problems = [], candidates = [], run, isOfLastGoodText } = exploration ?? {};
  const setTriple = (triple: string | undefined) =>
    dispatch({ type: "request", request: { flags: withFlag(state.flags, "mtriple", triple) } });
  const triple = flagValue(state.ownFlags ?? [], "mtriple");
  const mayBeTheTriple = triple && !isOfLastGoodText && problems.some(({ isError, place }) => isError && place);

  function open({ place, instruction }: Problem) {
    if (instruction !== undefined && !isOfLastGoodText)
      show({ pass: run?.plan.steps[0]?.name, instructions: [instruction] });
    edit(place);
  }

  return (
    <>
      {candidates.length > 0 && (
        <Finding heading="Which target is this for?" isWarning>
          {candidates.map(({ title, triple }) => (
            <button key={triple} type="button" className="control" onClick={() => setTriple(triple)}>
              {title}
            </button>
          ))}
        </Finding>
      )}
      {mayBeTheTriple && triple === flagValue(state.flags, "mtriple") && (
        <Finding heading="Is the target right?" isWarning>
          Your flag <code>-mtriple={triple}</code> overrides the text's own.{" "}
          <button type="button" className="control" onClick={() => setTriple(undefined)}>
            Remove the flag
          </button>
        </Finding>
      )}
      {problems.map((problem, index) => (
        <Finding
          // biome-ignore lint/suspicious/noArrayIndexKey: problems have no identity but their position.
          key={index}
          heading={headingOf(problem)}
          isWarning={!problem.isError}
          onOpen={problem.place && (() => open(problem))}
        >
          {problem.message}
        </Finding>
      ))}
    </>
  );
}

function headingOf({ place }: Problem): string {
  return place ? `${place.isInAfter ? "After, line" : "Line"} ${place.line}, column ${place.column}` : "Input";
}
