// The ways in and out: the input, its function and its options on the left, and what to make of them on the right.

import { CircleHelp, Ellipsis, Pencil, SunMoon } from "lucide-react";
import { lazy, Suspense, useRef, useState } from "react";
import { embedded } from "../backend/assets";
import { ChooseOtherRun } from "../features/compare/ChooseOtherRun";
import { openFiles } from "../features/editor/files";
import { OpenItems } from "../features/editor/OpenItems";
import { ExampleItems } from "../features/examples/ExampleItems";
import { Export } from "../features/export/Export";
import { Offline } from "../features/offline/Offline";
import { FunctionPicker } from "../features/options/FunctionPicker";
import { Options } from "../features/options/Options";
import { Share } from "../features/share/Share";
import { CONTENTS } from "../features/workshop/address";
import { usePage } from "../state/context";
import type { Entry } from "../state/recent";
import { Brand } from "../ui/Brand";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { IconButton } from "../ui/IconButton";
import { useKeys } from "../ui/keys";
import { Menu, MenuItem, MenuSeparator } from "../ui/Menu";
import { useIsCompact } from "../ui/screen";
import { toggleTheme } from "../ui/theme";
import { KeySheet } from "./KeySheet";

const Gallery = lazy(() => import("../features/gallery/Gallery"));
const DIALOGS = { compare: ChooseOtherRun, export: Export, share: Share, keys: KeySheet, gallery: Gallery };

interface Props {
  isEditing: boolean;
  closeEditor(): void;
  reopen(entry: Entry): void;
}

export function TopBar({ isEditing, closeEditor, reopen }: Props) {
  const { step, dispatch, show, refuse, edit } = usePage();
  const isCompact = useIsCompact();
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const OpenDialog = dialog && DIALOGS[dialog];
  const files = useRef<HTMLInputElement>(null);
  const commands = {
    input: () => edit(),
    open: () => files.current?.click(),
    compare: () => setDialog("compare"),
    export: () => setDialog("export"),
    share: () => setDialog("share"),
    keys: () => setDialog("keys"),
    theme: toggleTheme,
  };
  useKeys(commands);
  const openItems = <OpenItems pickFile={commands.open} reopen={reopen} />;
  const openSpills = () => show({ tab: "spills" });
  const openGallery = () => setDialog("gallery");
  const openLessons = () => location.assign(CONTENTS);

  return (
    <header className="top-bar">
      <Brand />
      <button
        type="button"
        className="control"
        aria-label="Edit input"
        aria-pressed={isEditing}
        onClick={isEditing ? closeEditor : commands.input}
      >
        <Pencil aria-hidden /> <span className="if-wide">Edit input</span>
      </button>
      {!isCompact && (
        <>
          <Menu label="Open">{openItems}</Menu>
          {/* An exported page carries one target, and no lessons. */}
          {!embedded && (
            <>
              <Menu label="Examples">
                <ExampleItems />
              </Menu>
              <button type="button" className="control quiet" onClick={openLessons}>
                Lessons
              </button>
              <button type="button" className="control quiet" onClick={openGallery}>
                Gallery
              </button>
            </>
          )}
          <span className="divider" />
        </>
      )}
      <FunctionPicker />
      <Options />
      <span className="spring" />
      <Offline />
      {!isCompact && (
        <>
          <button type="button" className="control quiet" disabled={!step} onClick={openSpills}>
            Spills
          </button>
          <button type="button" className="control quiet" disabled={!step} onClick={commands.compare}>
            Compare
          </button>
          <button type="button" className="control quiet" disabled={!step} onClick={commands.export}>
            Export
          </button>
        </>
      )}
      <button type="button" className="control" onClick={commands.share}>
        Share
      </button>
      {isCompact ? (
        <Menu label="More" icon={Ellipsis}>
          <MenuItem disabled={!step} onSelect={commands.compare}>
            Compare
          </MenuItem>
          <MenuItem disabled={!step} onSelect={commands.export}>
            Export
          </MenuItem>
          {!embedded && <MenuItem onSelect={openLessons}>Lessons</MenuItem>}
          {!embedded && <MenuItem onSelect={openGallery}>Gallery</MenuItem>}
          <MenuItem onSelect={toggleTheme}>Theme</MenuItem>
          <MenuItem onSelect={commands.keys}>Keys and legend</MenuItem>
          <MenuSeparator />
          {openItems}
          {!embedded && <ExampleItems />}
        </Menu>
      ) : (
        <>
          <IconButton icon={SunMoon} label="Theme" onClick={toggleTheme} />
          <IconButton icon={CircleHelp} label="Keys and legend" onClick={commands.keys} />
        </>
      )}
      <input
        ref={files}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          openFiles([...(target.files ?? [])], dispatch, refuse);
          target.value = "";
        }}
      />
      {OpenDialog && (
        <ErrorBoundary>
          <Suspense fallback={<span aria-busy />}>
            <OpenDialog onClose={() => setDialog(undefined)} />
          </Suspense>
        </ErrorBoundary>
      )}
    </header>
  );
}
