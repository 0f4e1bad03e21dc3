import { useEffect } from "react";
import { usePage } from "../state/context";
import { download } from "../ui/download";

/** Says that storage has refused the text, and has the browser ask before the page is closed. */
export function Unsaved({ cause }: { cause: string }) {
  useEffect(() => {
    const ask = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, []);
  return (
    <p className="notice" role="alert">
      This browser could not keep your text, so it lasts only as long as this page ({cause}). <SaveText />
    </p>
  );
}

export function SaveText() {
  const { source, after, unpaired } = usePage().state;
  const second = after || unpaired;
  function save() {
    download(second ? "before.mir" : "input.mir", source);
    if (second) download("after.mir", second);
  }
  return (
    <button type="button" className="control" onClick={save}>
      Save the text
    </button>
  );
}
