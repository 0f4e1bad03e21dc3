import { usePage } from "../../state/context";
import { Prose } from "../../ui/Section";
import { BugSwitch } from "../options/Toolbar";

/** What the author of a link or an example has to say, with the switch that the example is about. */
export function Note() {
  const { state, exploration, show } = usePage();
  const bug = exploration?.switches.find(({ name }) => name === state.bug);
  if (!state.note) return null;
  return (
    <section className="note" aria-label="Note">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <p tabIndex={0}>
        {state.isFromLink && <span className="tag">from the link's author</span>}
        {state.bug ? <Prose text={state.note} /> : state.note}
      </p>
      {bug && <BugSwitch bug={bug} label="Bring the bug back" />}
      <button type="button" className="link" onClick={() => show({ note: undefined })}>
        Dismiss
      </button>
    </section>
  );
}
