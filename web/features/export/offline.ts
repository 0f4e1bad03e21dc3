// One HTML file that holds the page, the backend, one pack and a link, and so opens without a network.

import { CARRIED_ID, type Carried, fetchAsset, type OwnPack, targetAssets } from "../../backend/assets";

/** The name of one of the bundle's files, as another imports it. */
const CHUNK = /(?<=(?:from|import) ?\(?["`])\.\/([\w-]+\.js)/g;

const POLICY = [
  "default-src 'none'",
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

  const carried: Carried = { link, files: {} };
  for (const name of ["worker", "module", ...(typeof pack === "string" ? targetAssets(pack) : [])]) {
    carried.files[name] = await dataAddress(await fetchAsset(name));
  }
  if (typeof pack !== "string") carried.ownPack = { name: pack.name, bytes: [...pack.bytes] };
  // The fonts stay behind, and the reader's own stand in.
  const css = (await textOf(sheet.href)).replace(/@font-face\s*\{[^}]*\}/g, "");
  const imports = await chunksFrom(script.src);
  const nonce = crypto.getRandomValues(new Uint32Array(4)).join("");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}; script-src data: 'nonce-${nonce}' 'wasm-unsafe-eval'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lanescope</title>
<link rel="stylesheet" href="${await dataAddress(new Blob([css], { type: "text/css" }))}">
<div id="root"></div>
<script type="application/json" id="${CARRIED_ID}">${JSON.stringify(carried).replaceAll("<", "\\u003c")}</script>
<script type="importmap" nonce="${nonce}">${JSON.stringify({ imports })}</script>
<script type="module" nonce="${nonce}">import "${Object.keys(imports)[0]}";</script>
</html>
`;
}

async function textOf(address: string | URL): Promise<string> {
  return (await fetch(address)).text();
}

/** The bundle's files as an import map, the main one first. A `data:` address is no base for a relative one. */
async function chunksFrom(main: string): Promise<Record<string, string>> {
  const imports: Record<string, string> = {};
  const names = new Set([main.split("/").at(-1) as string]);
  for (const name of names) {
    const code = await textOf(new URL(name, main));
    for (const [, imported] of code.matchAll(CHUNK)) names.add(imported as string);
    const portable = code.replaceAll(CHUNK, "$1").replaceAll(/import\.meta\.url/g, "document.baseURI");
    imports[name] = await dataAddress(new Blob([portable], { type: "text/javascript" }));
  }
  return imports;
}

function dataAddress(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
