import type { Layout } from "../../backend/model";
import { usePage } from "../../state/context";
import { useKeys } from "../../ui/keys";
import { Menu, MenuItem, MenuSeparator } from "../../ui/Menu";
import { usePreference } from "../../ui/storage";

const LAYOUTS: [Layout, string][] = [
  ["unified", "Unified"],
  ["sideBySide", "Side by side"],
  ["result", "Result only"],
];

/** How the code is laid out, and what is drawn beside it. */
export function ViewMenu() {
  const { state, step, show } = usePage();
  const [isFolding, toggleFolding] = usePreference("fold-operands");
  const [showsReserved, toggleReserved] = usePreference("show-reserved");
  const position = LAYOUTS.findIndex(([layout]) => layout === (state.layout ?? "unified"));
  useKeys({ layout: () => show({ layout: LAYOUTS[(position + 1) % LAYOUTS.length]?.[0] }) });
  return (
    <Menu label="View">
      {LAYOUTS.map(([layout, name], index) => (
        <MenuItem
          key={layout}
          isOneOfMany
          isChecked={index === position}
          disabled={step?.frame?.otherStep !== undefined}
          onSelect={() => show({ layout })}
        >
          {name}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem isChecked={isFolding} onSelect={toggleFolding}>
        Fold long operands
      </MenuItem>
      <MenuItem isChecked={showsReserved} onSelect={toggleReserved}>
        Reserved registers
      </MenuItem>
    </Menu>
  );
}
