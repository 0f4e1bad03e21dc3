// The settings. Each control reads and writes one of the flags.

import "./toolbar.css";
import { useId } from "react";
import type { Switch } from "../../backend/model";
import { usePage } from "../../state/context";
import { flagList, flagValue, withBugFlipped, withFlag } from "../../state/flags";
import { FlagsField } from "./FlagsField";

export const ALLOCATORS = ["greedy", "basic", "fast"];
const REGISTER_LIMITS = ["2", "3", "4", "6", "8", "12", "16"];

export function Toolbar() {
  const { state, exploration, dispatch } = usePage();
  const { flags } = state;
  const foundTriple = flagValue(exploration?.job.request.flags ?? [], "mtriple") ? undefined : exploration?.triple;
  const plain = (values: string[]) => values.map((value): Choice => [value, value]);

  return (
    <div className="toolbar">
      <label>
        Function
        <select
          className="control"
          value={exploration?.functionName ?? ""}
          disabled={!exploration?.functionName}
          onChange={(event) => dispatch({ type: "request", request: { function: event.target.value } })}
        >
          {[...new Set(exploration?.functions)].map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <ChoiceSetting
        label="Target"
        flag="mtriple"
        choices={[
          ["", foundTriple ? `${foundTriple} (detected)` : "Detect from the text"],
          ...(exploration?.targets ?? []).map(({ title, triple }): Choice => [triple, `${title} (${triple})`]),
        ]}
      />
      <TextSetting label="CPU" flag="mcpu" value={flagValue(flags, "mcpu")} />
      <TextSetting label="Features" flag="mattr" value={flagList(flags, "mattr").join(",")} />
      <SubregisterSwitch />
      <ChoiceSetting label="Allocator" flag="regalloc" choices={plain(ALLOCATORS)} />
      <ChoiceSetting label="Registers" flag="stress-regalloc" choices={[["", "all"], ...plain(REGISTER_LIMITS)]} />
      <Bugs />
      <FlagsField label="Flags" flags={flags} onChange={(flags) => dispatch({ type: "request", request: { flags } })} />
    </div>
  );
}

export function useSetFlag() {
  const { state, dispatch } = usePage();
  return (name: string, value: string | undefined, typing?: string) =>
    dispatch({ type: "request", request: { flags: withFlag(state.flags, name, value) }, typing });
}

type Choice = [value: string, text: string];

/** The first choice is the default. */
function ChoiceSetting({ label, flag, choices }: { label: string; flag: string; choices: Choice[] }) {
  const setFlag = useSetFlag();
  const value = flagValue(usePage().state.flags, flag) ?? (choices[0] as Choice)[0];
  const all: Choice[] = choices.some(([known]) => known === value) ? choices : [...choices, [value, value]];
  return (
    <label>
      {label}
      <select className="control" value={value} onChange={(event) => setFlag(flag, event.target.value)}>
        {all.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

function TextSetting({ label, flag, value = "" }: { label: string; flag: string; value: string | undefined }) {
  const setFlag = useSetFlag();
  return (
    <label>
      {label}
      <input
        type="text"
        className="control"
        placeholder={`-${flag}`}
        spellCheck={false}
        value={value}
        onChange={(event) => setFlag(flag, event.target.value.trim(), flag)}
      />
    </label>
  );
}

function SubregisterSwitch() {
  const { state, exploration } = usePage();
  const setFlag = useSetFlag();
  const flag = "enable-subreg-liveness";
  const chosen = flagValue(state.flags, flag);
  const isOn = chosen ? /^(1|true)$/i.test(chosen) : (exploration?.run?.plan.subregLiveness ?? false);
  return (
    <span className="setting">
      <button type="button" role="switch" aria-checked={isOn} onClick={() => setFlag(flag, String(!isOn))}>
        Subregister liveness
      </button>
      {chosen && (
        <button
          type="button"
          className="link"
          title="Use the target's default"
          onClick={() => setFlag(flag, undefined)}
        >
          reset
        </button>
      )}
    </span>
  );
}

function Bugs() {
  const { state, exploration } = usePage();
  const id = useId();
  const count = flagList(state.flags, "replay-bug").length;
  return (
    <>
      <button type="button" className={count > 0 ? "control chosen" : "control"} popoverTarget={id}>
        Replay a bug{count > 0 && ` (${count} on)`}
      </button>
      <ul id={id} className="bugs" popover="auto" aria-label="Bugs to replay">
        {exploration?.switches.map((bug) => (
          <li key={bug.name}>
            <BugSwitch bug={bug} label={bug.name} />
            <p>
              <b>{bug.title}.</b> {bug.summary}
            </p>
          </li>
        ))}
      </ul>
    </>
  );
}

export function BugSwitch({ bug, label }: { bug: Switch; label: string }) {
  const {
    state: { flags, compare },
    dispatch,
  } = usePage();
  const replays = (words: string[]) => flagList(words, "replay-bug").includes(bug.name);
  function flip() {
    // Two runs that differ in this bug go on differing in it.
    const other = compare && replays(compare) !== replays(flags) ? withBugFlipped(compare, bug.name) : compare;
    dispatch({ type: "request", request: { flags: withBugFlipped(flags, bug.name), compare: other } });
  }
  return (
    <button type="button" role="switch" aria-checked={replays(flags)} title={bug.summary} onClick={flip}>
      {label}
    </button>
  );
}
