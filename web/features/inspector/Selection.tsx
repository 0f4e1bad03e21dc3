// The selected register's lanes at the selected instruction, and that instruction's four slots.

import { useAnswer, useReply } from "../../backend/hooks";
import type { LaneStory } from "../../backend/model";
import { usePage } from "../../state/context";
import { Hint, Prose } from "../../ui/Section";
import { Causes } from "../reports/Causes";
import { Interval } from "./Interval";
import type { TabProps } from "./tabProps";

export function Selection(props: TabProps) {
  const { register, instructions } = usePage().state;
  const [instruction] = instructions;
  if (!register && instruction === undefined) return <Hint>Click a register, a lane or a slot index.</Hint>;
  return (
    <div className="selection">
      <div>
        {instruction !== undefined && <Causes ask={props.ask} step={props.moment.step} instruction={instruction} />}
        {register && <Lanes {...props} />}
        {instruction !== undefined && <Slots {...props} instruction={instruction} />}
      </div>
      {register && <Interval {...props} register={register} />}
    </div>
  );
}

/** The selected lane's story, or else that of the first lane that is live. */
export function useStory({ ask, moment }: TabProps) {
  const { register, lane, instructions } = usePage().state;
  const { answer: explanation, isFresh } = useReply(ask, [moment, register, instructions], async (explorer) =>
    register ? explorer.explain(moment, register, instructions[0]) : undefined,
  );
  const find = (test: (story: LaneStory) => boolean) => explanation?.lanes.find(test);
  return {
    explanation,
    isFresh,
    story: find(({ name }) => name === lane) ?? find(({ state }) => state === "live") ?? find(() => true),
  };
}

function Lanes(props: TabProps) {
  const { state, show } = usePage();
  const { explanation, story, isFresh } = useStory(props);
  if (!explanation || !story) return null;
  const { instruction } = story;
  return (
    <section aria-label="Lanes here" aria-busy={!isFresh}>
      <h3>
        {state.register} <span>just after {explanation.at}</span>
      </h3>
      <div className="diagram">
        {explanation.lanes.map((each) => (
          <button
            key={each.name + each.lanes}
            type="button"
            className={each.state}
            title={each.lanes}
            aria-pressed={each === story}
            onClick={() => show({ lane: each.name })}
          >
            <code>{each.name || "all lanes"}</code> {each.state}
          </button>
        ))}
      </div>
      <p>
        <Prose text={story.why} /> {story.path.length > 1 && <code>{story.path.join(" → ")} </code>}
        {instruction !== undefined && instruction !== state.instructions[0] && (
          <button
            type="button"
            className="link"
            disabled={!isFresh}
            onClick={() => show({ instructions: [instruction] })}
          >
            Go there
          </button>
        )}
      </p>
    </section>
  );
}

const SLOT_ROLES = ["before it", "early clobbers", "reads and writes", "dead defs end"];

function Slots({ ask, moment, instruction }: TabProps & { instruction: number }) {
  const instants = useAnswer(ask, [moment, instruction], (explorer) => explorer.instants(moment, instruction)) ?? [];
  const listed = (verb: string, lanes: string[]) =>
    lanes.length > 0 && (
      <div>
        {verb} <code>{lanes.join(" ")}</code>
      </div>
    );
  return (
    <table className="slots" aria-label="Slots of the instruction">
      <tbody>
        {instants.map(({ slot, arriving, ending, starting }, index) => (
          <tr key={slot}>
            <th scope="row" title={SLOT_ROLES[index]}>
              {slot}
            </th>
            <td>
              {listed("live", arriving)}
              {listed("ends", ending)}
              {listed("starts", starting)}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
