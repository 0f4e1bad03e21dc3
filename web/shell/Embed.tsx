import { ChevronLeft, ChevronRight } from "lucide-react";
import { Listing } from "../features/code/Listing";
import { useStepKeys } from "../features/passes/useStepKeys";
import { usePage } from "../state/context";
import { flagList } from "../state/flags";
import { drawnFinding } from "../state/steps";
import { IconButton } from "../ui/IconButton";
import { Section } from "../ui/Section";

/** The bare view of `?embed`, for slides and blogs: the code with its lanes, and a way to step. */
export function Embed() {
  const { state, step, exploration, refusal } = usePage();
  const { move } = useStepKeys();
  const problem = refusal ?? exploration?.crash ?? exploration?.problems.find(({ isError }) => isError)?.message;
  const finding = step && drawnFinding(step);
  const bugs = flagList(state.flags, "replay-bug");
  const tools = (
    <>
      <IconButton icon={ChevronLeft} label="Previous pass" onClick={() => move(-1)} />
      <IconButton icon={ChevronRight} label="Next pass" onClick={() => move(1)} />
      {bugs.length > 0 && !state.compare && <span className="tag bug">replaying {bugs.join(", ")}</span>}
      <span className="spring" />
      <a className="link" href={location.pathname + location.hash} target="_blank" rel="noreferrer">
        Open in Lanescope
      </a>
    </>
  );
  return (
    <main className="embed">
      <h1 className="unseen">Lanescope</h1>
      <Section title="Code" className="code" tools={tools}>
        {state.note && <p className="notice plain">{state.note}</p>}
        {problem && <p className="notice failure">{problem}</p>}
        {finding && <p className="notice failure">{finding.sentence}</p>}
        {step && !refusal && <Listing step={step} />}
      </Section>
    </main>
  );
}
