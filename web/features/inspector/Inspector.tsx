// The tabs that answer questions about the selection. It is open for as long as the state names a tab.

import "./inspector.css";
import { X } from "lucide-react";
import { Tabs } from "radix-ui";
import { usePage } from "../../state/context";
import { toggled } from "../../state/flags";
import { isScheduler } from "../../state/steps";
import { IconButton } from "../../ui/IconButton";
import { useKeys } from "../../ui/keys";
import { useIsCompact } from "../../ui/screen";
import { TABS, type TabName } from "./tabs";

function useTabs() {
  const { state, step, exploration } = usePage();
  const isCompact = useIsCompact();
  const isOffered = (tab: TabName) => {
    if (tab === "dataFlow") return exploration?.run?.plan.isGeneric;
    if (tab === "logs") return exploration?.run?.plan.comparesLogs;
    if (tab === "schedule") return step && isScheduler(step);
    // A wider screen has the decisions under the passes.
    return tab !== "decisions" || isCompact;
  };
  const tabs = (Object.keys(TABS) as TabName[]).filter(isOffered);
  return { tabs, current: tabs.find((tab) => tab === state.tab) ?? (tabs[0] as TabName) };
}

/** Binds the keys that act on the selected register or open the inspector, and returns what they do. */
export function useInspectorKeys() {
  const { state, show } = usePage();
  const { tabs, current } = useTabs();
  const { register, pinned, focus, tab } = state;
  const actions = {
    why: () => show({ tab: "why" }),
    tab: () => show({ tab: tab ? tabs[(tabs.indexOf(current) + 1) % tabs.length] : current }),
    pin: () => register && show({ pinned: toggled(pinned, register) }),
    focus: () => show({ focus: focus === register ? undefined : register }),
  };
  useKeys(actions);
  return actions;
}

export function Inspector() {
  const { state, step, show } = usePage();
  const { tabs, current } = useTabs();
  const actions = useInspectorKeys();
  const { register, pinned, focus } = state;
  const { Content } = TABS[current];

  return (
    <Tabs.Root asChild value={current} onValueChange={(tab) => show({ tab })}>
      <section className="section inspector" aria-label="Inspector">
        <header>
          <Tabs.List aria-label="Inspector">
            {tabs.map((tab) => (
              <Tabs.Trigger key={tab} value={tab}>
                {TABS[tab].title}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {register && (
            <span className="register-tools">
              <button
                type="button"
                className="control quiet"
                aria-pressed={pinned.includes(register)}
                onClick={actions.pin}
              >
                Pin {register}
              </button>
              <button type="button" className="control quiet" aria-pressed={focus === register} onClick={actions.focus}>
                Fold to it
              </button>
            </span>
          )}
          <IconButton icon={X} label="Close the inspector" onClick={() => show({ tab: undefined })} />
        </header>
        <Tabs.Content value={current} className="scrolls">
          {step?.moment && <Content ask={step.ask} moment={step.moment} />}
        </Tabs.Content>
      </section>
    </Tabs.Root>
  );
}
