import { type Entry, useRecentEntries } from "../../state/recent";
import { MenuGroup, MenuItem } from "../../ui/Menu";

interface Props {
  pickFile(): void;
  reopen(entry: Entry): void;
}

const TIME = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "numeric" });

/** The ways to open a text of one's own. */
export function OpenItems({ pickFile, reopen }: Props) {
  const entries = useRecentEntries();
  return (
    <>
      <MenuItem shortcut="open" onSelect={pickFile}>
        Open file…
      </MenuItem>
      {entries.length > 0 && (
        <MenuGroup label="Recent texts">
          {entries.map((entry) => (
            <MenuItem key={entry.textsKey} onSelect={() => reopen(entry)}>
              {entry.title || "Untitled"} <span className="aside">{describe(entry)}</span>
            </MenuItem>
          ))}
        </MenuGroup>
      )}
    </>
  );
}

function describe({ length, editedAt, textsKey }: Entry): string {
  const time = TIME.format(editedAt ?? textsKey);
  return length === undefined ? time : `${Math.ceil(length / 1000).toLocaleString("en")} kB, ${time}`;
}
