// A button that opens a list of commands.

import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { createContext, memo, type ReactNode, use } from "react";
import { IconButton } from "./IconButton";
import { type KeyAction, keyOf } from "./keys";

interface Props {
  label: string;
  /** Stands in for the label. */
  icon?: LucideIcon;
  /** One of its commands is still at work. */
  isBusy?: boolean;
  children: ReactNode;
}

const ItemsContext = createContext<ReactNode>(undefined);

/** The items are new at each render. They go past the frame, so that a closed menu costs nothing. */
export function Menu({ children, ...frame }: Props) {
  return (
    <ItemsContext value={children}>
      <MenuFrame {...frame} />
    </ItemsContext>
  );
}

function Items() {
  return use(ItemsContext);
}

const MenuFrame = memo(function MenuFrame({ label, icon, isBusy }: Omit<Props, "children">) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild aria-busy={isBusy}>
        {icon ? (
          <IconButton icon={icon} label={label} />
        ) : (
          <button type="button" className="control quiet">
            {label} <ChevronDown aria-hidden />
          </button>
        )}
      </DropdownMenu.Trigger>
      <DropdownMenu.Content className="menu popup" align="start" sideOffset={4} collisionPadding={8}>
        <Items />
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
});

interface ItemProps {
  onSelect(): void;
  /** Makes it a switch, or with `isOneOfMany` one choice of several. */
  isChecked?: boolean;
  isOneOfMany?: boolean;
  disabled?: boolean;
  shortcut?: KeyAction;
  children: ReactNode;
}

export function MenuItem({ isChecked, isOneOfMany, shortcut, children, ...rest }: ItemProps) {
  const choice = { role: isOneOfMany ? "menuitemradio" : "menuitemcheckbox", "aria-checked": isChecked };
  return (
    <DropdownMenu.Item
      className="item"
      aria-keyshortcuts={shortcut && keyOf(shortcut)}
      {...(isChecked !== undefined && choice)}
      {...rest}
    >
      <span className="check">{isChecked && <Check aria-hidden />}</span>
      <span className="label">{children}</span>
      {shortcut && <kbd aria-hidden>{keyOf(shortcut)}</kbd>}
    </DropdownMenu.Item>
  );
}

export function MenuGroup({ label, children }: { label: string; children: ReactNode }) {
  return (
    <DropdownMenu.Group aria-label={label}>
      <DropdownMenu.Label className="group-label">{label}</DropdownMenu.Label>
      {children}
    </DropdownMenu.Group>
  );
}

export function MenuSeparator() {
  return <DropdownMenu.Separator className="rule" />;
}
