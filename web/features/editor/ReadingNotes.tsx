import "./reading.css";
import { usePage } from "../../state/context";

/** What the backend recognised, assumed or repaired in the text. */
export function ReadingNotes() {
  const { exploration, edit } = usePage();
  const notes = exploration?.notes ?? [];
  if (notes.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <ul className="reading-notes" aria-label="How the text was read" tabIndex={0}>
      {notes.map(({ kind, message, place }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: notes have no identity but their position.
        <li key={index}>
          <span className="tag">{kind}</span> {message}{" "}
          {place && (
            <button type="button" className="link" onClick={() => edit(place)}>
              line {place.line}
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

/** The notes behind one line, for when the editor is closed. A verdict rests on what was assumed. */
export function ReadingSummary() {
  const notes = usePage().exploration?.notes ?? [];
  const counts = ["assumed", "repaired"].flatMap((kind) => {
    const count = notes.filter((note) => note.kind === kind).length;
    return count > 0 ? [`${count} ${kind}`] : [];
  });
  if (notes.length === 0) return null;
  return (
    <details className="reading-summary">
      <summary>How the text was read{counts.length > 0 && `: ${counts.join(", ")}`}</summary>
      <ReadingNotes />
    </details>
  );
}
