import { Listing } from "../features/code/Listing";
import { usePage } from "../state/context";
import { useStepKeys } from "../state/steps";
import { Section } from "../ui/Section";

/** The bare view of `?embed`, for slides and blogs: the code with its lanes, and a way to step. */
export function Embed({ refusal }: { refusal: string | undefined }) {
  const { state, step, exploration } = usePage();
  const move = useStepKeys();
  const problem = refusal ?? exploration?.crash ?? exploration?.problems.find(({ isError }) => isError)?.message;
  const finding = step?.verdict?.findings[state.finding ?? 0];
  const tools = (
    <>
      <button type="button" className="control" onClick={() => move(-1)}>
        Previous pass
      </button>
      <button type="button" className="control" onClick={() => move(1)}>
        Next pass
      </button>
      <a className="link" href={wholePage} target="_blank" rel="noreferrer">
        Open in Lanescope
      </a>
    </>
  );
  return (
    <main className="embed">
      <Section title="Code" tools={tools}>
        {state.note && <p className="notice plain">{state.note}</p>}
        {problem && <p className="notice failure">{problem}</p>}
        {finding && <p className="notice failure">{finding.sentence}</p>}
        {step && !refusal && <Listing step={step} />}
      </Section>
    </main>
  );
}

/** Taken at once, since stepping drops the link from the address. */
const wholePage = location.pathname + location.hash;
