import "./editor.css";
import { defaultKeymap, history, historyField, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { Place, Problem } from "../../backend/model";
import { EXCERPT_LENGTH, isTooLongToEdit, TEXT_LIMIT } from "../../state/limits";
import { PASTE_TOO_LONG } from "./files";
import { mirHighlighting } from "./language";

interface Props {
  label: string;
  hint: string;
  source: string;
  /** Absent until the backend has read `source`. The marks of an earlier text follow the edits meanwhile. */
  problems: Problem[] | undefined;
  /** Each new object takes the focus, and selects its place. */
  visit: { place?: Place } | undefined;
  /** `isWhole` if the edit replaced all the text. */
  onEdit(source: string, isWhole: boolean): void;
  onRefuse(reason: string): void;
}

const UNDO = { history: historyField };
/** By label: what a closed editor held, so that Ctrl+Z still works when it is opened on the same text. */
const closed = new Map<string, { text: string; json: unknown }>();

export function Editor({ label, hint, source, problems, visit, onEdit, onRefuse }: Props) {
  const host = useRef<HTMLDivElement>(null);
  /** `text` is what the view holds, as the page knows it. CodeMirror itself turns CRLF into LF. */
  const editor = useRef<{ view: EditorView; text: string }>(undefined);
  const isExcerpt = isTooLongToEdit(source);
  const shown = isExcerpt ? source.slice(0, EXCERPT_LENGTH) : source;
  const reportEdit = useEffectEvent(onEdit);
  const showsExcerpt = useEffectEvent(() => isExcerpt);

  /** Takes the paste away from the editor, which would spend seconds on a long one. */
  const divertPaste = useEffectEvent((event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.length > TEXT_LIMIT) {
      onRefuse(PASTE_TOO_LONG);
      return true;
    }
    const isWhole = text !== "" && (isExcerpt || isTooLongToEdit(text));
    if (isWhole) onEdit(text, true);
    return isWhole;
  });

  /** Each text starts its own undo history, so that Ctrl+Z never brings back another text, or none. */
  const stateFor = useEffectEvent((text: string) => {
    const extensions = [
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
      EditorState.changeFilter.of((change) => !showsExcerpt() || replacesAll(change)),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (!docChanged || !editor.current) return;
        editor.current.text = state.doc.toString();
        reportEdit(editor.current.text, transactions.some(replacesAll));
      }),
    ];
    const earlier = closed.get(label);
    if (earlier?.text === text) return EditorState.fromJSON(earlier.json, { extensions }, UNDO);
    return EditorState.create({ doc: text, extensions });
  });

  useLayoutEffect(() => {
    editor.current ??= {
      view: new EditorView({ parent: host.current as HTMLElement, state: stateFor(shown) }),
      text: shown,
    };
    if (editor.current.text === shown) return;
    editor.current.text = shown;
    editor.current.view.setState(stateFor(shown));
  }, [shown]);

  useLayoutEffect(
    () => () => {
      if (!editor.current) return;
      const { view, text } = editor.current;
      closed.set(label, { text, json: view.state.toJSON(UNDO) });
      view.destroy();
      editor.current = undefined;
    },
    [label],
  );

  useEffect(() => {
    if (!editor.current || !problems) return;
    const { view, text } = editor.current;
    const marks = problems.flatMap(({ place, message, isError }): Diagnostic[] => {
      const range = place && rangeOf(place, text);
      return range ? [{ ...range, message, severity: isError ? "error" : "warning" }] : [];
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [problems]);

  useEffect(() => {
    if (!editor.current || !visit) return;
    const { view, text } = editor.current;
    const range = visit.place && rangeOf(visit.place, text);
    if (range) {
      const selection = { anchor: range.from, head: range.to };
      view.dispatch({ selection, effects: EditorView.scrollIntoView(range.from, { y: "center" }) });
    }
    view.focus();
  }, [visit]);

  return <div ref={host} className="editor" />;
}

function replacesAll({ changes, startState }: Transaction): boolean {
  let removed = 0;
  changes.iterChangedRanges((from, to) => {
    removed += to - from;
  });
  return removed === startState.doc.length;
}

/** The place in the editor's offsets, which count CRLF as one. Nothing if the text does not reach it. */
function rangeOf({ from, to }: Place, text: string): { from: number; to: number } | undefined {
  const inEditor = (offset: number) => text.slice(0, offset).replaceAll("\r\n", "\n").length;
  return to > text.length ? undefined : { from: inEditor(from), to: inEditor(to) };
}
