import type { ReactNode } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import { storage } from "./storage";

interface Props {
  /** Of the side pane. Its size is remembered under this name. */
  name: string;
  /** It takes no room while it is absent. */
  side: ReactNode;
  position: "left" | "bottom";
  /** In pixels, or a percentage. */
  defaultSize: number | string;
  minSize: number;
  children: ReactNode;
}

/** A main pane, and beside or under it one that the user can resize. */
export function Split({ name, side, position, defaultSize, minSize, children }: Props) {
  const ids = { side: `pane-${name}`, main: `beside-${name}` };
  const panelIds = side ? [ids.side, ids.main] : [ids.main];
  if (position === "bottom") panelIds.reverse();
  const layout = useDefaultLayout({ id: `lanescope-${name}`, panelIds, storage, onlySaveAfterUserInteractions: true });
  const pane = side && (
    <Panel id={ids.side} defaultSize={defaultSize} minSize={minSize} groupResizeBehavior="preserve-pixel-size">
      {side}
    </Panel>
  );
  const separator = side && <Separator aria-label={`Resize the ${name}`} />;
  return (
    <Group
      orientation={position === "left" ? "horizontal" : "vertical"}
      defaultLayout={layout.defaultLayout}
      onLayoutChanged={layout.onLayoutChanged}
    >
      {position === "left" && pane}
      {position === "left" && separator}
      <Panel id={ids.main} minSize={160}>
        {children}
      </Panel>
      {position === "bottom" && separator}
      {position === "bottom" && pane}
    </Group>
  );
}
