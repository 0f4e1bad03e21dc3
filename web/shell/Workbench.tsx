// The layout of the explorer. The code has the room, and every other pane is there only when it has something to show.

import { lazy, type ReactNode, Suspense } from "react";
import type { Place } from "../backend/model";
import { Decisions } from "../features/decisions/Decisions";
import { ReadingSummary } from "../features/editor/ReadingNotes";
import { Findings } from "../features/findings/Findings";
import { Inspector, useInspectorKeys } from "../features/inspector/Inspector";
import { Passes } from "../features/passes/Passes";
import { Note } from "../features/share/Note";
import { usePage } from "../state/context";
import type { Entry } from "../state/recent";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { Split } from "../ui/Split";
import { useIsCompact } from "../ui/screen";
import { Code } from "./Code";
import { TopBar } from "./TopBar";
import { Welcome } from "./Welcome";

const Input = lazy(() => import("../features/editor/Input"));

interface Props {
  /** Present while the editor is open. */
  editorVisit: { place?: Place } | undefined;
  closeEditor(): void;
  reopen(entry: Entry): void;
  /** Notices about the whole page. */
  children: ReactNode;
}

export function Workbench({ editorVisit, closeEditor, reopen, children }: Props) {
  const { state, step } = usePage();
  const isCompact = useIsCompact();
  useInspectorKeys();

  const editor = editorVisit && (
    <ErrorBoundary>
      <Suspense fallback={<div aria-busy />}>
        <Input visit={editorVisit} onClose={closeEditor} />
      </Suspense>
    </ErrorBoundary>
  );
  const inspector = state.tab && step && <Inspector />;
  const intro = (
    <div className="intro">
      {children}
      {state.isWelcome && !editor && <Welcome />}
      <Note />
    </div>
  );
  const sidebar = (
    <div className="sidebar">
      <Passes />
      {Boolean(step?.outcome?.decisions) && <Decisions />}
      <Findings />
      {!editor && <ReadingSummary />}
    </div>
  );

  return (
    <div className="app">
      <TopBar isEditing={Boolean(editor)} closeEditor={closeEditor} reopen={reopen} />
      {isCompact ? (
        <main className="compact">
          {intro}
          <Passes />
          {editor || <Code />}
          {!editor && inspector}
          <Findings />
        </main>
      ) : (
        <main className="wide">
          {intro}
          <Split
            name="sidebar"
            side={sidebar}
            position="left"
            defaultSize={innerWidth < 1100 ? 230 : 290}
            minSize={170}
          >
            <Split name="editor" side={editor} position="left" defaultSize="56%" minSize={200}>
              <Split name="inspector" side={inspector} position="bottom" defaultSize="33%" minSize={80}>
                <Code />
              </Split>
            </Split>
          </Split>
        </main>
      )}
    </div>
  );
}
