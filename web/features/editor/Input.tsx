// The text, or the two texts of a pair, and what the backend made of them. This is loaded when it is first wanted.

import { X } from "lucide-react";
import { useMemo } from "react";
import type { Place } from "../../backend/model";
import { usePage } from "../../state/context";
import { isTooLongToEdit } from "../../state/limits";
import { IconButton } from "../../ui/IconButton";
import { Section } from "../../ui/Section";
import { Commands } from "./Commands";
import { Editor } from "./Editor";
import { ReadingNotes } from "./ReadingNotes";

interface Props {
  /** Each new object takes the focus to its place. */
  visit: { place?: Place };
  onClose(): void;
}

export default function Input({ visit, onClose }: Props) {
  const { state, exploration, isStale, dispatch, refuse } = usePage();
  const problems = isStale ? undefined : exploration?.problems;
  const [ofFirst, ofSecond] = useMemo(
    () => [false, true].map((isInAfter) => problems?.filter(({ place }) => place?.isInAfter === isInAfter)),
    [problems],
  );
  const handlersOf = (field: "source" | "after") => ({
    onEdit(text: string, isWhole: boolean) {
      const texts = { [field]: text };
      // What is replaced stays among the recent texts, unless it is the empty half of a new pair.
      const isNewText = isWhole && (field === "source" || state.after !== "");
      dispatch(isNewText ? { type: "paste", texts, isIntoEditor: true } : { type: "edit", texts });
    },
    onRefuse: refuse,
  });
  const tools = (
    <>
      <button
        type="button"
        className="control quiet"
        aria-pressed={state.after !== undefined}
        title="Check one step that any compiler made, or compare two logs"
        onClick={() => dispatch({ type: "togglePair" })}
      >
        Before/after pair
      </button>
      <IconButton icon={X} label="Close the editor" onClick={onClose} />
    </>
  );

  return (
    <Section title="Input" className="input" tools={tools}>
      {isTooLongToEdit(state.source) && (
        <p className="notice">
          This text of {Math.round(state.source.length / 1e6)} MB is too long to edit, so only its start is shown. A
          paste replaces it.
        </p>
      )}
      <Editor
        label="MIR input"
        hint="Paste or drop MIR, a dump, a diff or an llc log. It stays in this browser."
        source={state.source}
        problems={ofFirst}
        visit={visit.place?.isInAfter ? undefined : visit}
        {...handlersOf("source")}
      />
      {state.after !== undefined && (
        <Editor
          label="MIR after the step"
          hint="Paste the same function after the step, or a newer log to compare with the one above."
          source={state.after}
          problems={ofSecond}
          visit={visit.place?.isInAfter ? visit : undefined}
          {...handlersOf("after")}
        />
      )}
      <ReadingNotes />
      {(state.source === "" || state.isWelcome) && <Commands />}
    </Section>
  );
}
