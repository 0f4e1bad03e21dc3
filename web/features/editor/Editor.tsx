import "./editor.css";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from "react";
import type { Place, Problem } from "../../backend/model";
import { EXCERPT_LENGTH, isTooLongToEdit, TEXT_LIMIT, TEXT_LIMIT_MIB } from "../../state/limits";
import { mirHighlighting } from "./language";

export interface EditorHandle {
  reveal(place: Place): void;
}

interface Props {
  ref: Ref<EditorHandle>;
  label: string;
  hint: string;
  source: string;
  /** Absent until the backend has read `source`. The marks of an earlier text follow the edits meanwhile. */
  problems: Problem[] | undefined;
  /** An edit counts as typed unless it replaces the whole text. */
  onEdit(source: string, isTyped: boolean): void;
  onRefuse(reason: string): void;
}

/** Marks a change that the page made, which is not the user's edit. */
const fromPage = Annotation.define<true>();

export function Editor({ ref, label, hint, source, problems, onEdit, onRefuse }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  /** The text as it was last reported, which saves joining a long one's lines again. */
  const typed = useRef<string>(undefined);
  const isExcerpt = isTooLongToEdit(source);
  const shown = isExcerpt ? source.slice(0, EXCERPT_LENGTH) : source;
  const reportEdit = useEffectEvent(onEdit);
  const showsExcerpt = useEffectEvent(() => isExcerpt);

  /** Takes the paste away from the editor, which would spend seconds on a long one. */
  const divertPaste = useEffectEvent((event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.length > TEXT_LIMIT) {
      onRefuse(`the paste is longer than the limit of ${TEXT_LIMIT_MIB} MiB, so the text is unchanged`);
      return true;
    }
    const isWholeText = text !== "" && (isExcerpt || isTooLongToEdit(text));
    if (isWholeText) onEdit(text, false);
    return isWholeText;
  });

  useEffect(() => {
    const editor = new EditorView({
      parent: host.current as HTMLElement,
      extensions: [
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        placeholder(hint),
        lineNumbers(),
        lintGutter(),
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        mirHighlighting,
        EditorView.domEventHandlers({
          paste: (event) => divertPaste(event),
          drop: (event) => Boolean(event.dataTransfer?.files.length),
        }),
        // An excerpt can be replaced, but an edit to it would lose the rest of the text.
        EditorState.changeFilter.of(
          (change) => !showsExcerpt() || Boolean(change.annotation(fromPage)) || replacesAll(change),
        ),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (!docChanged || transactions.some((change) => change.annotation(fromPage))) return;
          typed.current = state.doc.toString();
          reportEdit(typed.current, !transactions.some(replacesAll));
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, hint]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || typed.current === shown || editor.state.doc.toString() === shown) return;
    typed.current = undefined;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: shown },
      effects: EditorView.scrollIntoView(0),
      annotations: fromPage.of(true),
    });
  }, [shown]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !problems) return;
    const marks = problems.flatMap(diagnostics).filter(({ to }) => to <= editor.state.doc.length);
    editor.dispatch(setDiagnostics(editor.state, marks));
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

  return <div ref={host} className="editor" />;
}

function replacesAll({ changes, startState }: Transaction): boolean {
  let removed = 0;
  changes.iterChangedRanges((from, to) => {
    removed += to - from;
  });
  return removed === startState.doc.length;
}

function diagnostics({ place, message, isError }: Problem): Diagnostic[] {
  return place ? [{ from: place.from, to: place.to, message, severity: isError ? "error" : "warning" }] : [];
}
