import "./reading.css";
import { Copy } from "lucide-react";
import { CopyButton } from "../../ui/CopyButton";

const COMMANDS = [
  ["MIR", "llc -stop-before=detect-dead-lanes f.ll -o -"],
  ["Log", "llc -print-after-all f.ll 2> llc.log"],
  ["From C", "clang -O2 -c -mllvm -print-after-all f.c 2> llc.log"],
] as const;

/** The commands that make something to paste. */
export function Commands() {
  return (
    <ul className="commands" aria-label="Commands that make an input">
      {COMMANDS.map(([makes, command]) => (
        <li key={command}>
          <span>{makes}</span>
          <code>{command}</code>
          <CopyButton className="control quiet icon" label={`Copy ${command}`} text={() => command}>
            <Copy aria-hidden />
          </CopyButton>
        </li>
      ))}
    </ul>
  );
}
