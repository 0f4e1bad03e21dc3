import { usePage } from "../../state/context";
import { ALLOCATORS, flagList, flagValue, withBugFlipped, withFlag } from "../../state/flags";
import { Dialog } from "../../ui/Dialog";

type OtherRun = [title: string, flags: string[]];

/** Offers the runs that differ from this one in one option. The compare bar then takes any flags. */
export function ChooseOtherRun({ onClose }: { onClose(): void }) {
  const { state, exploration, dispatch } = usePage();
  const { flags } = state;
  const tracksLanes = exploration?.run?.plan.subregLiveness;
  const allocator = flagValue(flags, "regalloc") ?? "greedy";
  const otherRuns: OtherRun[] = [
    [
      `Subregister liveness ${tracksLanes ? "off" : "on"}`,
      withFlag(flags, "enable-subreg-liveness", String(!tracksLanes)),
    ],
    ...Object.keys(ALLOCATORS)
      .filter((name) => name !== allocator)
      .map((name): OtherRun => [`The ${name} allocator`, withFlag(flags, "regalloc", name)]),
    ...(exploration?.switches ?? []).map(
      ({ name }): OtherRun => [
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

  const steps = exploration?.run?.plan.steps ?? [];
  if (steps.length > 1 && steps.every(({ origin }) => origin !== "pass" && origin !== "off")) {
    return (
      <Dialog title="Compare with another run" onClose={onClose}>
        <p>
          These steps were made by another compiler, so no flag of ours can change them. To compare two logs, drop both
          files at once. To compare two runs of Lanescope's passes, choose a step, and then <b>Edit from here</b> or{" "}
          <b>Continue with our backend</b> under <b>Step</b>.
        </p>
      </Dialog>
    );
  }
  return (
    <Dialog title="Compare with another run" onClose={onClose}>
      <p>
        The same input runs a second time, and the two are shown side by side from the first step where they differ.
      </p>
      <ul className="choices">
        {otherRuns.map(([title, compare]) => (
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
