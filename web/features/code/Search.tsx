import { useRef, useState } from "react";
import { usePage } from "../../state/context";
import type { Step } from "../../state/steps";
import { useKeys, useKeysWaitWhile } from "../../ui/keys";

/** Enter goes to the next match, and Shift+Enter to the one before. */
export function Search({ step: { ask, moment } }: { step: Step }) {
  const { show } = usePage();
  const field = useRef<HTMLInputElement>(null);
  const [status, setStatus] = useState<string>();
  // No answer comes from an earlier `ask`, so only this one's questions count.
  const [questions, setQuestions] = useState<{ ask: object }[]>([]);
  const isSearching = questions.some((question) => question.ask === ask);
  // Not state, since Enter may be pressed again before its last match is drawn.
  const last = useRef<{ query: string; instruction: number | undefined }>(undefined);
  useKeys({ search: () => field.current?.select() });
  useKeysWaitWhile(isSearching);

  async function search(query: string, direction: number) {
    if (!moment || !query.trim()) return;
    const question = { ask };
    setQuestions((others) => [...others, question]);
    const { register, instructions } = await ask((explorer) => explorer.search(moment, query));
    const name = query.trim();
    const isGone =
      instructions.length === 0 && name.startsWith("%") && (await ask((explorer) => explorer.history(name))).length > 0;
    setQuestions((all) => all.filter((other) => other !== question));
    if (isGone) {
      show({ register: name, tab: "history", focus: undefined });
      return setStatus("Not in this step: see History");
    }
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
    <span className="search" aria-busy={isSearching}>
      <span role="status">{status}</span>
      <input
        ref={field}
        type="search"
        className="control"
        aria-label="Search"
        placeholder="Find %26, $x0, 512B"
        spellCheck={false}
        onChange={startOver}
        onFocus={startOver}
        onBlur={() => setStatus(undefined)}
        onKeyDown={(event) => event.key === "Enter" && search(event.currentTarget.value, event.shiftKey ? -1 : 1)}
      />
    </span>
  );
}
