// The tabs that answer questions about the selection.

import "./inspector.css";
import { type ComponentType, useId } from "react";
import type { Ask } from "../../backend/explore";
import type { Moment } from "../../backend/model";
import { usePage } from "../../state/context";
import { toggled } from "../../state/flags";
import { useKeys } from "../../ui/keys";
import { Blocks } from "./Blocks";
import { DataFlow } from "./DataFlow";
import { History } from "./History";
import { Registers } from "./Registers";
import { Selection } from "./Selection";

export interface TabProps {
  ask: Ask;
  moment: Moment;
}

/** Links name a tab by its key. */
const TABS: Record<string, [title: string, ComponentType<TabProps>]> = {
  dataFlow: ["Data flow", DataFlow],
  why: ["Why", Selection],
  history: ["History", History],
  registers: ["Registers", Registers],
  cfg: ["CFG", Blocks],
};

export function Inspector() {
  const { state, step, exploration, show } = usePage();
  const id = useId();
  const tabs = Object.keys(TABS).filter((tab) => tab !== "dataFlow" || exploration?.run?.plan.isGeneric);
  const current = tabs.find((tab) => tab === state.tab) ?? (tabs[0] as string);
  const Tab = TABS[current]?.[1] as ComponentType<TabProps>;

  const { register, pinned, focus } = state;
  const pin = () => register && show({ pinned: toggled(pinned, register) });
  const fold = () => show({ focus: focus === register ? undefined : register });
  const next = () => show({ tab: tabs[(tabs.indexOf(current) + 1) % tabs.length] });
  useKeys({ why: () => show({ tab: "why" }), tab: next, pin, focus: fold });

  return (
    <section className="section inspector" aria-label="Inspector">
      <header>
        <div role="tablist">
          {tabs.map((tab) => (
            <button
              key={tab}
              id={id + tab}
              type="button"
              role="tab"
              aria-selected={tab === current}
              onClick={() => show({ tab })}
            >
              {TABS[tab]?.[0]}
            </button>
          ))}
        </div>
        {register && (
          <>
            <button type="button" className="control" aria-pressed={pinned.includes(register)} onClick={pin}>
              Pin {register}
            </button>
            <button type="button" className="control" aria-pressed={focus === register} onClick={fold}>
              Fold to it
            </button>
          </>
        )}
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div className="scrolls" role="tabpanel" aria-labelledby={id + current} tabIndex={0}>
        {step?.moment && <Tab ask={step.ask} moment={step.moment} />}
      </div>
    </section>
  );
}
