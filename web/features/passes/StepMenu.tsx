// What can be done with the step on screen.

import { useTransition } from "react";
import { usePage } from "../../state/context";
import { toggled } from "../../state/flags";
import { stateOf } from "../../state/state";
import type { Step } from "../../state/steps";
import { useKeys } from "../../ui/keys";
import { Menu, MenuItem } from "../../ui/Menu";

interface Props {
  step: Step;
  showsAbout: boolean;
  toggleAbout(): void;
}

export function StepMenu({ step, showsAbout, toggleAbout }: Props) {
  const { state, isStale, dispatch, show, edit } = usePage();
  const { name, origin, moment, ask } = step;
  const [isOpening, startOpening] = useTransition();
  const isOurs = origin === "pass" || origin === "off";
  const hasResult = moment?.step === step.index && !isStale;

  const skip = () => isOurs && dispatch({ type: "request", request: { skip: toggled(state.skip, name) } });
  const base = () => show({ base: state.base === name ? undefined : name });
  useKeys({ skip, base });

  function resume() {
    dispatch({ type: "request", request: { resume: state.resume === name ? undefined : name }, view: { pass: name } });
  }

  async function editFromHere() {
    const { source, flags } = await ask((explorer) => explorer.continuation(step.index));
    const { pack, layout, note, ownFlags } = state;
    dispatch({ type: "open", state: stateOf({ source, flags, pack, layout, note, ownFlags, isOwn: true }) });
    edit();
  }

  return (
    <Menu label="Step" isBusy={isOpening}>
      {step.manual.length > 0 && (
        <MenuItem isChecked={showsAbout} onSelect={toggleAbout}>
          About this pass
        </MenuItem>
      )}
      {isOurs && (
        <MenuItem disabled={isStale} shortcut="skip" onSelect={skip}>
          {origin === "off" ? "Switch on" : "Switch off"}
        </MenuItem>
      )}
      {origin === "llc" && (
        <MenuItem isChecked={state.resume === name} disabled={!hasResult} onSelect={resume}>
          Continue with our backend
        </MenuItem>
      )}
      <MenuItem isChecked={state.base === name} disabled={!hasResult} shortcut="base" onSelect={base}>
        Diff from here
      </MenuItem>
      <MenuItem disabled={!hasResult} onSelect={() => startOpening(editFromHere)}>
        Edit from here
      </MenuItem>
    </Menu>
  );
}
