import { useState } from "react";
import { embedded } from "../../backend/assets";
import type { Run } from "../../backend/exploration";
import { useFreshAnswer } from "../../backend/hooks";
import type { Frame, Origin } from "../../backend/model";
import { writeLink } from "../../backend/oneOff";
import { usePage } from "../../state/context";
import type { Step } from "../../state/steps";
import { CopyButton } from "../../ui/CopyButton";
import { Dialog } from "../../ui/Dialog";
import { download } from "../../ui/download";
import { addressOf, currentLink } from "../share/link";
import { lanesFigure } from "./figure";
import { offlinePage } from "./offline";
import { markdownReport } from "./report";

/** Of a longer listing, the figure has those around the selected instruction. */
const FIGURE_ROWS = 300;
const COMPILERS: Record<Origin, string> = {
  input: "none",
  pass: "Lanescope",
  off: "none",
  llc: "llc",
  given: "unknown",
};

type Maker = () => string | Promise<string>;

export function Export({ onClose }: { onClose(): void }) {
  const { step } = usePage();
  return (
    <Dialog title="Export" onClose={onClose}>
      {step?.frame ? (
        <Exports step={step} frame={step.frame} />
      ) : (
        <p>There is nothing to export until the step has run.</p>
      )}
    </Dialog>
  );
}

function Exports({ step, frame }: { step: Step; frame: Frame }) {
  const page = usePage();
  const { state, exploration } = page;
  const { ask, outcome } = step;
  const judged = exploration?.run ? judgedStep(exploration.run, step.index) : step.index;
  const verdict = exploration?.run?.verdicts[judged];
  const [failure, setFailure] = useState<string>();
  const reproduction = useFreshAnswer(ask, step.index, (explorer) => explorer.reproduction(step.index));
  // A report must not leave out a finding that is still to come.
  const isChecked = exploration?.isFinished || judged < (exploration?.run?.verdicts.length ?? 0);
  if (!reproduction || page.isStale) return <progress aria-label="Preparing" aria-busy />;
  const { input, command, test, ownTest, caveat } = reproduction;
  const mir = () => ask((explorer) => explorer.mir(frame.step));

  async function report() {
    const address = embedded ? undefined : await addressOf(await currentLink(page)).catch(() => undefined);
    return markdownReport({
      function: exploration?.functionName ?? "",
      triple: exploration?.triple ?? "",
      step: step.name,
      compiler: COMPILERS[step.origin],
      note: state.note,
      findings: outcome?.failure
        ? [outcome.failure.message]
        : (verdict?.findings.map(({ sentence }) => sentence) ?? []),
      command,
      input,
      output: await mir(),
      address,
    });
  }

  async function figure() {
    const listing: Frame = { ...frame, layout: frame.layout === "sideBySide" ? "unified" : frame.layout };
    const row = (await ask((explorer) => explorer.locate(listing, state.instructions)))?.row ?? 0;
    const window = await ask((explorer) => explorer.code(listing, Math.max(0, row - FIGURE_ROWS / 2), FIGURE_ROWS));
    return lanesFigure({ window, selected: state.register, heading: step.headings[1] });
  }

  const html = async () =>
    offlinePage(await writeLink(await currentLink(page)), state.pack ?? (exploration?.pack as string));
  async function embed() {
    const src = (await addressOf(await currentLink(page))).replace("#", "?embed#");
    return Object.assign(document.createElement("iframe"), { src, title: "Lanescope", width: "960", height: "540" })
      .outerHTML;
  }

  const exports: [title: string, file: string, make: Maker | undefined][] = [
    ["MIR after this step", "result.mir", mir],
    ["The command's input", "input.mir", command ? () => input : undefined],
    [
      ownTest ? "Lit test for llc, which passes where it agrees with Lanescope" : "Lit test",
      "test.mir",
      test ? () => test : undefined,
    ],
    ["Lit test for lanescope, which passes", "lanescope-test.mir", ownTest ? () => ownTest : undefined],
    ["Bug report in Markdown", "report.md", isChecked ? report : undefined],
    ["Lanes as SVG", "lanes.svg", figure],
    ["Page that opens offline", "lanescope.html", embedded ? undefined : html],
    ["Frame for a slide or a blog", "embed.html", embedded ? undefined : embed],
  ];

  async function save(file: string, make: Maker) {
    try {
      download(file, await make());
    } catch (error) {
      setFailure((error as Error).message);
    }
  }

  return (
    <>
      {command && (
        <label className="field">
          Command
          <textarea className="control" rows={2} readOnly value={command} onFocus={(event) => event.target.select()} />
        </label>
      )}
      {caveat && <p className="aside">{caveat}</p>}
      <table className="exports">
        <tbody>
          {exports.map(
            ([title, file, make]) =>
              make && (
                <tr key={file}>
                  <th scope="row">{title}</th>
                  <td>
                    <CopyButton text={make} onFailure={setFailure}>
                      Copy
                    </CopyButton>
                  </td>
                  <td>
                    <button type="button" className="control" onClick={() => save(file, make)}>
                      Save {file}
                    </button>
                  </td>
                </tr>
              ),
          )}
        </tbody>
      </table>
      {failure && (
        <p className="notice" role="alert">
          That could not be exported: {failure}.
        </p>
      )}
    </>
  );
}

/** The step whose verdict covers this one: an allocator is checked with its rewriter. */
function judgedStep({ plan, verdicts }: Run, index: number): number {
  if (index === 0 || plan.steps[index]?.origin === "off") return index;
  const judged = verdicts.findIndex((verdict, step) => step >= index && verdict !== undefined);
  return judged >= 0 ? judged : Math.max(index, verdicts.length);
}
