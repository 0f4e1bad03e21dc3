// One HTML file that holds the page, the backend, one pack and a link, and so opens without a network.

import { CARGO_ID, type Cargo, fetchAsset, type OwnPack } from "../../backend/assets";

const POLICY = [
  "default-src 'none'",
  "script-src data: 'wasm-unsafe-eval'",
  "worker-src blob:",
  "style-src data: 'unsafe-inline'",
  "connect-src data:",
  "img-src data:",
].join("; ");

/** `link` is a fragment, so the user's text is encoded and none of it can be taken for markup. */
export async function offlinePage(link: string, pack: string | OwnPack): Promise<string> {
  const script = document.querySelector<HTMLScriptElement>("script[type=module]");
  const sheet = document.querySelector<HTMLLinkElement>("link[rel=stylesheet]");
  if (!script || !sheet) throw new Error("only the built page can export itself: serve dist/ after npm run build");

  const cargo: Cargo = { link, files: {} };
  for (const name of ["worker", "module", ...(typeof pack === "string" ? [pack] : [])]) {
    cargo.files[name] = await dataAddress(await fetchAsset(name));
  }
  if (typeof pack !== "string") cargo.ownPack = { name: pack.name, bytes: [...pack.bytes] };
  const textOf = async (address: string) => (await fetch(address)).text();
  // The fonts stay behind, and the reader's own stand in.
  const css = (await textOf(sheet.href)).replace(/@font-face\s*\{[^}]*\}/g, "");
  // The bundle resolves its assets' addresses as it starts, and a `data:` address is no base for that.
  const code = (await textOf(script.src)).replaceAll(/import\.meta\.url/g, "document.baseURI");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lanescope</title>
<link rel="stylesheet" href="${await dataAddress(new Blob([css], { type: "text/css" }))}">
<div id="root"></div>
<script type="application/json" id="${CARGO_ID}">${JSON.stringify(cargo).replaceAll("<", "\\u003c")}</script>
<script type="module" src="${await dataAddress(new Blob([code], { type: "text/javascript" }))}"></script>
</html>
`;
}

function dataAddress(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
