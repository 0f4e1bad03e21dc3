// The ways in and out: examples, files, comparing, exporting and sharing.

import { useRef, useState } from "react";
import { embedded } from "../backend/assets";
import { ChooseOtherRun } from "../features/compare/ChooseOtherRun";
import { openFiles } from "../features/editor/files";
import { type Example, examples } from "../features/examples/examples";
import { Export } from "../features/export/Export";
import { Offline } from "../features/offline/Offline";
import { Share } from "../features/share/Share";
import { CONTENTS } from "../features/workshop/address";
import { usePage } from "../state/context";
import { useKeys } from "../ui/keys";
import logo from "../ui/logo.svg?inline";
import { toggleTheme } from "../ui/theme";
import { KeySheet } from "./KeySheet";

const DIALOGS = { compare: ChooseOtherRun, export: Export, share: Share, keys: KeySheet };

export function Menu() {
  const { state, step, dispatch, refuse } = usePage();
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const files = useRef<HTMLInputElement>(null);
  const Open = open && DIALOGS[open];
  useKeys({
    open: () => files.current?.click(),
    compare: () => setOpen("compare"),
    export: () => setOpen("export"),
    share: () => setOpen("share"),
    keys: () => setOpen("keys"),
    theme: toggleTheme,
  });

  const group = (label: string, test: (example: Example) => boolean) => (
    <optgroup label={label}>
      {examples.map(
        (example, index) =>
          test(example) && (
            <option key={example.title} value={index}>
              {example.title}
            </option>
          ),
      )}
    </optgroup>
  );

  return (
    <nav className="toolbar menu" aria-label="Menu">
      <h1>
        <img src={logo} alt="" /> Lanescope
      </h1>
      <select
        className="control examples"
        aria-label="Examples"
        value=""
        onChange={(event) => dispatch({ type: "open", state: (examples[Number(event.target.value)] as Example).state })}
      >
        <option value="" hidden>
          Examples
        </option>
        {group("Lanes on each target", ({ state }) => !state.bug)}
        {group("Bugs that LLVM has had", ({ state }) => Boolean(state.bug))}
      </select>
      {!embedded && (
        <button type="button" className="control" onClick={() => location.assign(CONTENTS)}>
          Lessons
        </button>
      )}
      <button
        type="button"
        className="control"
        title="MIR, an llc log, a lesson, or a target's pack"
        onClick={() => files.current?.click()}
      >
        Open file
      </button>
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
      {state.pack && (
        <span className="setting">
          Target from {state.pack.name}
          <button type="button" className="link" onClick={() => dispatch({ type: "edit", texts: { pack: undefined } })}>
            unload
          </button>
        </span>
      )}
      <span className="spring" />
      <Offline />
      <button type="button" className="control" disabled={!step} onClick={() => setOpen("compare")}>
        Compare
      </button>
      <button type="button" className="control" disabled={!step} onClick={() => setOpen("export")}>
        Export
      </button>
      <button type="button" className="control primary" onClick={() => setOpen("share")}>
        Share
      </button>
      <button type="button" className="control" onClick={toggleTheme}>
        Theme
      </button>
      <button type="button" className="control" aria-label="Keys" onClick={() => setOpen("keys")}>
        ?
      </button>
      {Open && <Open onClose={() => setOpen(undefined)} />}
    </nav>
  );
}
