import { ClipboardPaste } from "lucide-react";
import { Commands } from "../features/editor/Commands";
import { usePage } from "../state/context";

/** Says what this is, above the example that a first visit opens on. */
export function Welcome() {
  const { dispatch, edit } = usePage();
  function startEmpty() {
    dispatch({ type: "paste", texts: { source: "" } });
    edit();
  }
  return (
    <section className="welcome" aria-label="Welcome">
      <p>
        <b>Step through LLVM's register allocation, lane by lane, and find the pass that broke your code.</b> Paste MIR
        or an llc log anywhere. It stays in your browser.
      </p>
      <Commands />
      <button type="button" className="control primary" onClick={startEmpty}>
        <ClipboardPaste aria-hidden /> Paste your own
      </button>
    </section>
  );
}
