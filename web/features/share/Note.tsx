import "./note.css";
import { X } from "lucide-react";
import { useState } from "react";
import { usePage } from "../../state/context";
import { IconButton } from "../../ui/IconButton";
import { Prose } from "../../ui/Section";
import { bugOf } from "../examples/examples";
import { BugSwitch } from "../options/BugSwitch";

/** What the author of a link or an example has to say, with the switch that it is about. */
export function Note() {
  const { state, exploration } = usePage();
  const { note, isFromLink, textId } = state;
  // Only hidden, since the user may have typed it. Share still shows it.
  const [hiddenFor, hideFor] = useState<number>();
  const bugName = bugOf(state);
  const bug = exploration?.switches.find(({ name }) => name === bugName);
  if ((!note && !bug) || hiddenFor === textId) return null;
  return (
    <section className="note" aria-label="Note">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <p tabIndex={0}>
        {note && isFromLink && <span className="tag">from the link's author</span>}
        {note ?? <Prose text={`${bug?.title}. ${bug?.summary}`} />}
      </p>
      {bug && <BugSwitch bug={bug} label="Bring the bug back" />}
      <IconButton icon={X} label="Hide the note" onClick={() => hideFor(textId)} />
    </section>
  );
}
