import { Toolbar } from "radix-ui";
import { useAnswer } from "../../backend/hooks";
import { usePage } from "../../state/context";
import { Hint, Prose } from "../../ui/Section";
import { viewOfDecision } from "../decisions/Decisions";
import type { TabProps } from "./tabProps";

/** Every decision about the selected register, about those that it came from, and about those that it became. */
export function History({ ask }: TabProps) {
  const { state, exploration, show } = usePage();
  const { register } = state;
  const run = exploration?.run;
  const episodes = useAnswer(ask, [register, run?.outcomes.length], (explorer) => explorer.history(register ?? ""));
  if (!register) return <Hint>Click a register to follow its value through the passes.</Hint>;
  if (episodes?.length === 0) return <Hint>None of Lanescope's passes decided anything about {register}.</Hint>;

  return (
    <Toolbar.Root orientation="vertical" aria-label={`Decisions about ${register}`}>
      {episodes?.map(({ step, index, decision }) => {
        const pass = run?.plan.steps[step]?.name;
        return (
          <Toolbar.Button
            key={`${step} ${index}`}
            className="decision"
            aria-current={pass === state.pass && index + 1 === state.decision}
            onClick={() => show({ ...viewOfDecision(index + 1, decision), pass, register })}
          >
            <span className="tag">{pass}</span> <Prose text={decision.sentence} />
          </Toolbar.Button>
        );
      })}
    </Toolbar.Root>
  );
}
