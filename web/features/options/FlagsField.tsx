import { useState } from "react";
import { parseFlags } from "../../state/flags";

interface Props {
  label: string;
  flags: string[];
  onChange(flags: string[]): void;
}

/** A command line. Half a flag is an error, so it takes effect on Enter or on leaving the field. */
export function FlagsField({ label, flags, onChange }: Props) {
  const [typed, setTyped] = useState<string>();
  function commit() {
    if (typed !== undefined) onChange(parseFlags(typed));
    setTyped(undefined);
  }
  return (
    <label className="flags">
      {label}
      <input
        type="text"
        className="control"
        placeholder="as for llc"
        spellCheck={false}
        value={typed ?? flags.join(" ")}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={commit}
        onKeyDown={(event) => event.key === "Enter" && commit()}
      />
    </label>
  );
}
