import { useRef, useState } from "react";
import { usePage } from "../../state/context";
import type { Step } from "../../state/steps";
import { useKeys } from "../../ui/keys";

/** Enter goes to the next match, and Shift+Enter to the one before. */
export function Search({ step: { ask, moment } }: { step: Step }) {
  const { show } = usePage();
  const field = useRef<HTMLInputElement>(null);
  const [status, setStatus] = useState<string>();
  // Not state, since Enter may be pressed again before its last match is drawn.
  const last = useRef<{ query: string; instruction: number | undefined }>(undefined);
  useKeys({ search: () => field.current?.select() });

  async function search(query: string, direction: number) {
    if (!moment || !query.trim()) return;
    const { register, instructions } = await ask((explorer) => explorer.search(moment, query));
    if (instructions.length === 0) return setStatus("No match");
    const current = last.current?.query === query ? instructions.indexOf(last.current.instruction as number) : -1;
    const position = current < 0 ? 0 : (current + direction + instructions.length) % instructions.length;
    last.current = { query, instruction: instructions[position] };
    show({ instructions: instructions.slice(position, position + 1), ...(register && { register }), focus: undefined });
    setStatus(`${position + 1} of ${instructions.length}`);
  }

  function startOver() {
    last.current = undefined;
    setStatus(undefined);
  }

  return (
    <>
      <span role="status">{status}</span>
      <input
        ref={field}
        type="search"
        className="control"
        aria-label="Search"
        placeholder="%26, $x0, 512B"
        spellCheck={false}
        onChange={startOver}
        onFocus={startOver}
        onBlur={startOver}
        onKeyDown={(event) => event.key === "Enter" && search(event.currentTarget.value, event.shiftKey ? -1 : 1)}
      />
    </>
  );
}
