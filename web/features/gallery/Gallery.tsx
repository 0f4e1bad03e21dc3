import "./gallery.css";
import { useState } from "react";
import { usePage } from "../../state/context";
import { CopyButton } from "../../ui/CopyButton";
import { Dialog } from "../../ui/Dialog";
import { download } from "../../ui/download";
import { tokenize } from "../../ui/syntax/tokens";
import { type Case, cases } from "./cases";

export default function Gallery({ onClose }: { onClose(): void }) {
  const [shown, setShown] = useState(cases[0] as Case);
  return (
    <Dialog title="Miscompiles in llc-22" onClose={onClose}>
      <div className="gallery">
        <nav aria-label="Miscompiles">
          {cases.map((entry) => (
            <button key={entry.name} type="button" aria-current={entry === shown} onClick={() => setShown(entry)}>
              {entry.title}
              <span className="aside">
                {entry.target} · {entry.known ? "reported" : "no report found"}
              </span>
            </button>
          ))}
        </nav>
        <Details key={shown.name} shown={shown} onClose={onClose} />
      </div>
    </Dialog>
  );
}

function Details({ shown, onClose }: { shown: Case; onClose(): void }) {
  const { dispatch } = usePage();
  const open = () => {
    dispatch({ type: "open", state: shown.state });
    onClose();
  };
  return (
    <article aria-label={shown.title}>
      <h3>{shown.title}</h3>
      <p>{withCode(shown.explanation)}</p>
      <div className="actions">
        <button type="button" className="control primary" onClick={open}>
          Open this case
        </button>
        <CopyButton text={() => shown.report}>Copy the report</CopyButton>
        <button type="button" className="control" onClick={() => download(`${shown.name}.md`, shown.report)}>
          Download the report
        </button>
      </div>
      <div className="listings">
        <Listing caption="The reduced input" lines={shown.before} />
        <Listing caption={`After -run-pass=${shown.passes}`} lines={shown.after} />
      </div>
      <h4>How it was confirmed</h4>
      <p>{withCode(shown.confirmation)}</p>
      <h4>In LLVM's tracker</h4>
      <p>
        {shown.known && (
          <>
            <a href={`https://github.com/llvm/llvm-project/issues/${shown.known}`} target="_blank" rel="noreferrer">
              llvm-project#{shown.known}
            </a>
            {". "}
          </>
        )}
        {withCode(shown.tracker)}
      </p>
    </article>
  );
}

function Listing({ caption, lines }: { caption: string; lines: string[] }) {
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      <pre>
        {tokenize(lines.join("\n")).map(({ kind, text }, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a listing never changes
          <span key={place} className={`token-${kind}`}>
            {text}
          </span>
        ))}
      </pre>
    </figure>
  );
}

function withCode(text: string) {
  return [...text.matchAll(/`([^`]*)`|[^`]+/g)].map(({ 0: all, 1: code, index }) =>
    code ? <code key={index}>{code}</code> : all,
  );
}
