// The machine's options, behind a button that sums them up. Each control reads and writes one of the flags.

import "./options.css";
import { SlidersHorizontal } from "lucide-react";
import { Popover } from "radix-ui";
import { embedded } from "../../backend/assets";
import { usePage } from "../../state/context";
import { ALLOCATORS, flagList, flagValue, withFlag } from "../../state/flags";
import { counted } from "../../ui/Section";
import { BugSwitch } from "./BugSwitch";
import { FlagsField } from "./FlagsField";

const REGISTER_LIMITS = ["2", "3", "4", "6", "8", "12", "16"];
const SUBREGISTERS = "enable-subreg-liveness";

export function Options() {
  const { state, exploration, dispatch } = usePage();
  const { flags, flagLine } = state;
  const foundTriple = flagValue(exploration?.job.request.flags ?? [], "mtriple") ? undefined : exploration?.triple;
  const plain = (values: string[]) => values.map((value): Choice => [value, value]);
  // An exported page carries the tables of one target.
  const targets = embedded ? [] : (exploration?.targets ?? []);

  function onOpenChange(isOpen: boolean) {
    // A field that is removed is not told that it has lost the focus.
    if (!isOpen && flagLine) dispatch({ type: "typeFlags", line: { ...flagLine, isEntered: true } });
  }

  return (
    <Popover.Root onOpenChange={onOpenChange}>
      <Popover.Trigger className="control options-summary" title="Target, allocator and flags">
        <SlidersHorizontal aria-hidden />
        <span className="unseen">Options: </span>
        <Summary />
      </Popover.Trigger>
      <Popover.Content className="options popup" aria-label="Options" align="start" sideOffset={4} collisionPadding={8}>
        <ChoiceSetting
          label="Target"
          flag="mtriple"
          choices={[
            ["", foundTriple ? `${foundTriple} (detected)` : "Detect from the text"],
            ...targets.map(({ title, triple }): Choice => [triple, `${title} (${triple})`]),
          ]}
        />
        <TextSetting label="CPU" flag="mcpu" value={flagValue(flags, "mcpu")} />
        <TextSetting label="Features" flag="mattr" value={flagList(flags, "mattr").join(",")} />
        <ChoiceSetting label="Allocator" flag="regalloc" choices={plain(Object.keys(ALLOCATORS))} />
        <ChoiceSetting label="Registers" flag="stress-regalloc" choices={[["", "all"], ...plain(REGISTER_LIMITS)]} />
        <SubregisterSwitch />
        <FlagsField label="Flags" field="flags" />
        {state.pack && (
          <p className="setting">
            Target from {state.pack.name}
            <button
              type="button"
              className="link"
              onClick={() => dispatch({ type: "edit", texts: { pack: undefined } })}
            >
              unload
            </button>
          </p>
        )}
        <details className="bugs">
          <summary>Replay a bug</summary>
          <ul aria-label="Bugs to replay">
            {exploration?.switches.map((bug) => (
              <li key={bug.name}>
                <BugSwitch bug={bug} label={bug.name} isOwn />
                <p>
                  <b>{bug.title}.</b> {bug.summary}
                </p>
              </li>
            ))}
          </ul>
        </details>
      </Popover.Content>
    </Popover.Root>
  );
}

/** The target, and whatever is not as it would be without flags. */
function Summary() {
  const { state, exploration } = usePage();
  const plan = exploration?.run?.plan;
  const others = state.flags.filter((flag) => !/^-(mtriple|replay-bug|enable-subreg-liveness)\b/.test(flag));
  const bugs = flagList(state.flags, "replay-bug");
  const parts = [
    flagValue(state.flags, "mtriple") ?? (exploration?.triple || "No target yet"),
    state.pack && `from ${state.pack.name}`,
    plan?.subregLiveness && !plan.isGeneric && "subregister liveness",
    others.join(" "),
  ];
  return (
    <>
      <span className="parts">{parts.filter(Boolean).join(" · ")}</span>
      {bugs.length > 0 && (
        <span className="tag bug" title={`Replaying ${bugs.join(", ")}`}>
          {counted(bugs.length, "bug")}
        </span>
      )}
    </>
  );
}

function useSetFlag() {
  const { state, dispatch } = usePage();
  return (name: string, value: string | undefined, isTyping?: boolean) =>
    dispatch({ type: "request", request: { flags: withFlag(state.flags, name, value) }, isOwn: true, isTyping });
}

type Choice = [value: string, text: string];

/** The first choice is the default. */
function ChoiceSetting({ label, flag, choices }: { label: string; flag: string; choices: Choice[] }) {
  const setFlag = useSetFlag();
  const value = flagValue(usePage().state.flags, flag) ?? (choices[0] as Choice)[0];
  const all: Choice[] = choices.some(([known]) => known === value) ? choices : [...choices, [value, value]];
  return (
    <label className={flag}>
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
        onChange={(event) => setFlag(flag, event.target.value.trim(), true)}
      />
    </label>
  );
}

function SubregisterSwitch() {
  const { state, exploration, isStale } = usePage();
  const setFlag = useSetFlag();
  const chosen = flagValue(state.flags, SUBREGISTERS);
  const isOn = chosen ? /^(1|true)$/i.test(chosen) : (exploration?.run?.plan.subregLiveness ?? false);
  return (
    <span className="setting">
      <button
        type="button"
        role="switch"
        aria-checked={isOn}
        disabled={isStale && !chosen}
        onClick={() => setFlag(SUBREGISTERS, String(!isOn))}
      >
        Subregister liveness
      </button>
      {chosen && (
        <button type="button" className="link" onClick={() => setFlag(SUBREGISTERS, undefined)}>
          Use the default
        </button>
      )}
    </span>
  );
}
