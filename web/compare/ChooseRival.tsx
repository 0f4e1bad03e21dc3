import { usePage } from "../app/context";
import { Dialog } from "../app/Dialog";
import { flagList, flagValue, withBugFlipped, withFlag } from "../toolbar/flags";
import { ALLOCATORS } from "../toolbar/Toolbar";

type Rival = [title: string, flags: string[]];

/** Offers the runs that differ from this one in one option. The compare bar then takes any flags. */
export function ChooseRival({ onClose }: { onClose(): void }) {
  const { state, exploration, dispatch } = usePage();
  const { flags } = state;
  const tracksLanes = exploration?.run?.plan.subregLiveness;
  const allocator = flagValue(flags, "regalloc") ?? ALLOCATORS[0];
  const rivals: Rival[] = [
    [
      `Subregister liveness ${tracksLanes ? "off" : "on"}`,
      withFlag(flags, "enable-subreg-liveness", String(!tracksLanes)),
    ],
    ...ALLOCATORS.filter((name) => name !== allocator).map(
      (name): Rival => [`The ${name} allocator`, withFlag(flags, "regalloc", name)],
    ),
    ...(exploration?.switches ?? []).map(
      ({ name }): Rival => [
        `${flagList(flags, "replay-bug").includes(name) ? "Without" : "With"} ${name}`,
        withBugFlipped(flags, name),
      ],
    ),
  ];

  function choose(compare: string[]) {
    // Without a pass, the page shows the first that differs.
    dispatch({ type: "request", request: { compare }, view: { pass: undefined, base: undefined } });
    onClose();
  }

  return (
    <Dialog title="Compare with another run" onClose={onClose}>
      <p>
        The same input runs a second time, and the two are shown side by side from the first step where they differ.
      </p>
      <ul className="choices">
        {rivals.map(([title, compare]) => (
          <li key={title}>
            <button type="button" className="control" onClick={() => choose(compare)}>
              {title}
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
