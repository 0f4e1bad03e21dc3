import "./editor.css";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from "react";
import { Section } from "../app/Section";
import type { Place, Problem } from "../backend/model";
import { mirHighlighting } from "./language";

export interface EditorHandle {
  reveal(place: Place): void;
}

interface Props {
  ref: Ref<EditorHandle>;
  source: string;
  /** Absent until the backend has read `source`. The marks of an earlier text follow the edits meanwhile. */
  problems: Problem[] | undefined;
  onEdit(source: string): void;
  onRefuse(reason: string): void;
}

/** The backend's limit. It would refuse too, but only after the editor had spent seconds taking the text in. */
const TEXT_LIMIT_MIB = 256;

/** Marks a change that the page made, which is not the user's edit. */
const fromPage = Annotation.define<true>();

export function Editor({ ref, source, problems, onEdit, onRefuse }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const reportEdit = useEffectEvent(onEdit);
  const refuseIfTooLong = useEffectEvent((event: ClipboardEvent) => {
    const isTooLong = (event.clipboardData?.getData("text/plain").length ?? 0) > TEXT_LIMIT_MIB * 2 ** 20;
    if (isTooLong) onRefuse(`the paste is longer than the limit of ${TEXT_LIMIT_MIB} MiB, so the text is unchanged`);
    return isTooLong;
  });

  useEffect(() => {
    const editor = new EditorView({
      parent: host.current as HTMLElement,
      extensions: [
        EditorView.contentAttributes.of({ "aria-label": "MIR input" }),
        placeholder("Paste the output of llc -stop-before=detect-dead-lanes"),
        lineNumbers(),
        lintGutter(),
        history(),
        keymap.of([{ key: "Escape", run: leave }, ...defaultKeymap, ...historyKeymap]),
        mirHighlighting,
        EditorView.domEventHandlers({ paste: (event) => refuseIfTooLong(event) }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((change) => change.annotation(fromPage)))
            reportEdit(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === source) return;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: source },
      effects: EditorView.scrollIntoView(0),
      annotations: fromPage.of(true),
    });
  }, [source]);

  useEffect(() => {
    if (problems) view.current?.dispatch(setDiagnostics(view.current.state, problems.flatMap(diagnostics)));
  }, [problems]);

  useImperativeHandle(ref, () => ({
    reveal({ from, to }) {
      const editor = view.current;
      // The text may have been cut short since the finding was made.
      if (!editor || to > editor.state.doc.length) return;
      editor.dispatch({
        selection: { anchor: from, head: to },
        effects: EditorView.scrollIntoView(from, { y: "center" }),
      });
      editor.focus();
    },
  }));

  return (
    <Section title="Input" tools={<span>paste MIR here; it stays in this browser</span>}>
      <div ref={host} className="editor" />
    </Section>
  );
}

/** Hands the keyboard back to the page, where the brackets step through the passes. */
function leave(editor: EditorView): boolean {
  editor.contentDOM.blur();
  return true;
}

function diagnostics({ place, message, isError }: Problem): Diagnostic[] {
  return place ? [{ from: place.from, to: place.to, message, severity: isError ? "error" : "warning" }] : [];
}
