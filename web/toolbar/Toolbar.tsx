import "./toolbar.css";
import logo from "../app/logo.svg";
import type { Dispatch } from "../app/state";
import type { Exploration } from "../backend/explore";
import type { Settings } from "../backend/model";
import { type Example, examples } from "../examples/examples";

const ALLOCATORS = ["greedy", "basic", "fast"];
const REGISTER_LIMITS = [2, 3, 4, 6, 8, 12, 16];

interface Props {
  settings: Settings;
  exploration: Exploration | undefined;
  dispatch: Dispatch;
}

export function Toolbar({ settings, exploration, dispatch }: Props) {
  const configure = (change: Settings) => dispatch({ type: "configure", settings: change });
  const foundTriple = exploration?.request.settings.triple ? undefined : exploration?.triple;

  return (
    <header className="toolbar">
      <h1>
        <img src={logo} alt="" /> Lanescope
      </h1>

      <label>
        Function
        <select
          className="control"
          value={exploration?.functionName ?? ""}
          disabled={!exploration?.functionName}
          onChange={(event) => dispatch({ type: "chooseFunction", name: event.target.value })}
        >
          {exploration?.functions.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </label>

      <label>
        Target
        <select
          className="control"
          value={settings.triple ?? ""}
          onChange={(event) => configure({ triple: event.target.value || undefined })}
        >
          <option value="">{foundTriple ? `${foundTriple} (detected)` : "Detect from the text"}</option>
          {exploration?.targets.map(({ title, triple }) => (
            <option key={triple} value={triple}>
              {title} ({triple})
            </option>
          ))}
        </select>
      </label>

      <TextSetting label="CPU" flag="-mcpu" value={settings.cpu} onChange={(cpu) => configure({ cpu })} />
      <TextSetting
        label="Features"
        flag="-mattr"
        value={settings.features}
        onChange={(features) => configure({ features })}
      />

      <SubregisterSwitch
        chosen={settings.subregLiveness}
        inEffect={exploration?.run?.plan.subregLiveness}
        onChange={(subregLiveness) => configure({ subregLiveness })}
      />

      <label>
        Allocator
        <select
          className="control"
          value={settings.allocator ?? "greedy"}
          onChange={(event) => configure({ allocator: event.target.value })}
        >
          {ALLOCATORS.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>

      <label>
        Registers
        <select
          className="control"
          value={settings.registers ?? ""}
          onChange={(event) => configure({ registers: Number(event.target.value) || undefined })}
        >
          <option value="">all</option>
          {REGISTER_LIMITS.map((limit) => (
            <option key={limit}>{limit}</option>
          ))}
        </select>
      </label>

      <select
        className="control examples"
        aria-label="Examples"
        value=""
        onChange={(event) =>
          dispatch({ type: "openExample", example: examples[Number(event.target.value)] as Example })
        }
      >
        <option value="" hidden>
          Examples
        </option>
        {examples.map(({ title }, index) => (
          <option key={title} value={index}>
            {title}
          </option>
        ))}
      </select>
    </header>
  );
}

interface TextSettingProps {
  label: string;
  flag: string;
  value: string | undefined;
  onChange(value: string | undefined): void;
}

function TextSetting({ label, flag, value = "", onChange }: TextSettingProps) {
  return (
    <label>
      {label}
      <input
        type="text"
        className="control"
        placeholder={flag}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value.trim() || undefined)}
      />
    </label>
  );
}

interface SubregisterSwitchProps {
  chosen: boolean | undefined;
  inEffect: boolean | undefined;
  onChange(chosen: boolean | undefined): void;
}

function SubregisterSwitch({ chosen, inEffect, onChange }: SubregisterSwitchProps) {
  const isOn = chosen ?? inEffect ?? false;
  return (
    <span className="setting">
      <button type="button" role="switch" aria-checked={isOn} onClick={() => onChange(!isOn)}>
        Subregister liveness
      </button>
      {chosen !== undefined && (
        <button type="button" className="link" title="Use the target's default" onClick={() => onChange(undefined)}>
          reset
        </button>
      )}
    </span>
  );
}
