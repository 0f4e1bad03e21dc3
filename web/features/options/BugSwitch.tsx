import type { Switch } from "../../backend/model";
import { usePage } from "../../state/context";
import { flagList, withBugFlipped } from "../../state/flags";

interface Props {
  bug: Switch;
  label: string;
  /** The switch is the user's own option, and not part of an example. */
  isOwn?: boolean;
}

export function BugSwitch({ bug, label, isOwn }: Props) {
  const { state, dispatch } = usePage();
  const { flags, compare } = state;
  const replays = (words: string[]) => flagList(words, "replay-bug").includes(bug.name);
  function flip() {
    // Two runs that differ in this bug go on differing in it.
    const other = compare && replays(compare) !== replays(flags) ? withBugFlipped(compare, bug.name) : compare;
    dispatch({ type: "request", request: { flags: withBugFlipped(flags, bug.name), compare: other }, isOwn });
  }
  return (
    <button type="button" role="switch" aria-checked={replays(flags)} title={bug.summary} onClick={flip}>
      {label}
    </button>
  );
}
