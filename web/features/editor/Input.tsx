// The text, or the two texts of a pair, and what the backend made of them.

import { type Ref, useImperativeHandle, useMemo, useRef } from "react";
import { usePage } from "../../state/context";
import { isTooLongToEdit } from "../../state/limits";
import { useKeys } from "../../ui/keys";
import { Section } from "../../ui/Section";
import { Editor, type EditorHandle } from "./Editor";

export function Input({ ref }: { ref: Ref<EditorHandle> }) {
  const { state, exploration, isStale, dispatch, refuse } = usePage();
  const first = useRef<EditorHandle>(null);
  const second = useRef<EditorHandle>(null);
  const reveal: EditorHandle["reveal"] = (place) => (place.isInAfter ? second : first).current?.reveal(place);
  useImperativeHandle(ref, () => ({ reveal }));
  useKeys({ input: () => reveal({ from: 0, to: 0, line: 1, column: 1, isInAfter: false }) });

  const { problems, notes = [] } = (!isStale && exploration) || {};
  const [ofFirst, ofSecond] = useMemo(
    () => [false, true].map((isInAfter) => problems?.filter(({ place }) => place?.isInAfter === isInAfter)),
    [problems],
  );
  const handlersOf = (field: "source" | "after") => ({
    onEdit: (text: string, isTyped: boolean) =>
      dispatch({ type: "edit", texts: { [field]: text }, typing: isTyped ? field : undefined }),
    onRefuse: refuse,
  });
  const isPair = state.after !== undefined;
  const tools = (
    <button
      type="button"
      className="control"
      aria-pressed={isPair}
      title="Check one step that any compiler made"
      onClick={() => dispatch({ type: "edit", texts: { after: isPair ? undefined : "" } })}
    >
      Before/after pair
    </button>
  );

  return (
    <Section title="Input" tools={tools}>
      {isTooLongToEdit(state.source) && (
        <p className="notice">
          This text of {Math.round(state.source.length / 1e6)} MB is too long to edit, so only its start is shown. A
          paste replaces it.
        </p>
      )}
      {notes.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        <ul className="notes" aria-label="How the text was read" tabIndex={0}>
          {notes.map(({ kind, message, place }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: notes have no identity but their position.
            <li key={index}>
              <span className="tag">{kind}</span> {message}{" "}
              {place && (
                <button type="button" className="link" onClick={() => reveal(place)}>
                  line {place.line}
                </button>
              )}
            </li>
          ))}
        </ul>
      )}
      <Editor
        ref={first}
        label="MIR input"
        hint="Paste or drop MIR, a dump, a diff or an llc log. It stays in this browser."
        source={state.source}
        problems={ofFirst}
        {...handlersOf("source")}
      />
      {state.after !== undefined && (
        <Editor
          ref={second}
          label="MIR after the step"
          hint="Paste the same function after the step."
          source={state.after}
          problems={ofSecond}
          {...handlersOf("after")}
        />
      )}
    </Section>
  );
}
