// Use without a network, and new releases. Each test has a host of its own, which it can deploy to and switch off.

import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import sirv from "sirv";
import { build } from "vite";
import { fragment } from "./links";
import { mirFunction } from "./llc";
import { expectSaved } from "./offline";
import { Lanescope } from "./page";

const FIRST = "dist";
const SECOND = "target/second-release";
const DRAFT = `# RUN: llc -mtriple=x86_64 %s\n${mirFunction("draft", "%0:gr32 = MOV32ri 1\n$eax = COPY %0\nRET 0, $eax")}`;

const link = (triple: string, body: string) =>
  fragment({ source: mirFunction("linked", body), flags: [`-mtriple=${triple}`] });
const MIPS = link("mips", "%0:gpr32 = ADDiu $zero, 7\n$v0 = COPY %0\nRetRA implicit $v0");
const BPF = link("bpf", "%0:gpr = MOV_ri 7\n$r0 = COPY %0\nRET implicit $r0");

class Host {
  requests: string[] = [];
  isUp = true;
  readonly server;

  constructor(readonly root: string) {
    const files = sirv(root, { dev: true });
    this.server = createServer((request, response) => {
      this.requests.push(basename(request.url as string));
      const [folder, query] = (request.url as string).split("index.html");
      if (!this.isUp) request.socket.destroy();
      // As some hosts do.
      else if (query !== undefined) response.writeHead(308, { location: folder + query }).end();
      else files(request, response);
    });
  }

  /** Replaces the folder's release, and returns its address. */
  deploy(release: string, folder = "/course/") {
    rmSync(join(this.root, folder, "assets"), { recursive: true, force: true });
    cpSync(release, join(this.root, folder), { recursive: true });
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}${folder}`;
  }
}

const test = base.extend<{ host: Host }>({
  serviceWorkers: "allow",
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  host: async ({}, use, info) => {
    const host = new Host(info.outputPath("site"));
    await once(host.server.listen(0, "127.0.0.1"), "listening");
    await use(host);
    host.server.close().closeAllConnections();
  },
});

// In one worker, so that the second release is built once.
test.describe.configure({ mode: "default" });

test.beforeAll(async () => {
  // Another alphabet for the hashes gives every asset a new name.
  const rolldownOptions = { output: { hashCharacters: "hex" as const } };
  await build({ logLevel: "warn", build: { outDir: SECOND, rolldownOptions }, worker: { rolldownOptions } });
});

async function visit(page: Page, address: string): Promise<Lanescope> {
  await page.goto("about:blank");
  await page.goto(address);
  const app = new Lanescope(page);
  await expect(app.step("virtregrewriter").first()).toBeVisible();
  await app.settle();
  return app;
}

/** The release that holds each of these assets. */
function releaseOf(addresses: string[]): string | undefined {
  const assets = addresses.filter((address) => address.includes("/assets/")).map((address) => basename(address));
  expect(assets).not.toEqual([]);
  return [FIRST, SECOND].find((release) => assets.every((name) => existsSync(join(release, "assets", name))));
}

async function running(page: Page) {
  return releaseOf(await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name)));
}

function cached(page: Page): Promise<string[]> {
  return page.evaluate(async () => {
    const lists = (await caches.keys()).map(async (name) => (await caches.open(name)).keys());
    return (await Promise.all(lists)).flat().map(({ url }) => url);
  });
}

/** Returns once the browser has saved the host's release, or has given up on it. */
function lookForRelease(page: Page) {
  return page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    while (registration.installing || registration.waiting) await new Promise((resolve) => setTimeout(resolve, 50));
  });
}

test("after one visit, the examples, the packs that were used, ?embed and the export need no host", async ({
  page,
  host,
}, { outputDir }) => {
  const site = host.deploy(FIRST);
  await visit(page, site + MIPS);
  await expectSaved(page);
  const firstView = host.requests.slice(0, host.requests.indexOf("service-worker.js"));
  expect(firstView.filter((name) => name.endsWith(".pack"))).toEqual([expect.stringMatching(/^mips-/)]);
  await visit(page, site + BPF);
  expect(host.requests.join()).not.toContain("sparc");

  host.isUp = false;
  await expect((await visit(page, site + MIPS)).code).toContainText("ADDiu");
  const app = await visit(page, `${site}index.html${BPF}`);
  await expect(app.code).toContainText("MOV_ri");
  await expectSaved(page);
  const titles = await (await app.menu("Examples")).filter({ hasNotText: /^Fix/ }).allTextContents();
  await page.keyboard.press("Escape");
  expect(titles.length).toBeGreaterThan(5);
  for (const title of titles) {
    await app.choose("Examples", title);
    await expect(app.step("virtregrewriter").first()).toBeVisible();
  }
  await app.press("Export");
  expect(readFileSync(await app.save("Save lanescope.html", outputDir), "utf8")).toContain("data:application/wasm");

  await page.goto(`${site}?embed${MIPS}`);
  await expect(app.code).toContainText("ADDiu");
});

test("a new release waits for a reload, which keeps the draft, and then the old one is removed", async ({
  page,
  context,
  host,
}) => {
  const site = host.deploy(FIRST);
  const app = await visit(page, site);
  await expectSaved(page);
  const other = await visit(await context.newPage(), site);
  await app.paste(DRAFT);

  host.deploy(SECOND);
  await lookForRelease(page);
  await expect(page.getByText("A new release is ready")).toBeVisible();
  host.isUp = false;
  await page.getByRole("button", { name: "Reload" }).click();
  await expectSaved(page);
  expect(await running(page)).toBe(SECOND);
  expect(await app.editorText()).toBe(DRAFT);

  // The other tab has not needed this pack until now.
  await other.openExample(/HVX/);
  await expect(other.code).toContainText("V6_");
  expect(await running(other.page)).toBe(FIRST);
  await other.page.close();

  await page.reload();
  await expectSaved(page);
  const files = await cached(page);
  expect(releaseOf(files)).toBe(SECOND);
  expect(files.filter((file) => file.includes("index.html"))).toHaveLength(1);
});

test("a release that is half deployed is not taken up until it is whole", async ({ page, host }) => {
  const site = host.deploy(FIRST);
  await visit(page, site);
  await expectSaved(page);

  const module = readdirSync(join(SECOND, "assets")).find((name) => name.endsWith(".wasm"));
  for (const stale of ["index.html", `assets/${module}`]) {
    host.deploy(SECOND);
    cpSync(join(FIRST, "index.html"), join(host.root, "course", stale));
    await lookForRelease(page);
    await visit(page, site);
    expect(await running(page)).toBe(FIRST);
  }

  host.deploy(SECOND);
  writeFileSync(join(host.root, "course/index.html"), "<!-- added by the host -->", { flag: "a" });
  await lookForRelease(page);
  await visit(page, site);
  expect(await running(page)).toBe(SECOND);
});

test("a download that fails can be tried again, and a cache that is cleared is filled again", async ({
  page,
  host,
}) => {
  const site = host.deploy(FIRST);
  rmSync(join(host.root, "course/assets", readdirSync("dist/assets").find((name) => /^x86-/.test(name)) as string));
  await visit(page, site);
  await expect(page.getByText("Not saved for offline use")).toBeVisible();
  host.deploy(FIRST);
  await page.getByRole("button", { name: "Try again" }).click();
  await expectSaved(page);

  await page.evaluate(async () => Promise.all((await caches.keys()).map((name) => caches.delete(name))));
  await visit(page, site);
  await expectSaved(page);
  host.isUp = false;
  await visit(page, site);
});

test("two copies on one origin, one inside the other's folder, each keep their own release", async ({ page, host }) => {
  const [outer, inner] = [host.deploy(FIRST, "/"), host.deploy(SECOND, "/inner/")];
  for (const site of [outer, inner]) {
    await visit(page, site);
    await expectSaved(page);
  }
  host.isUp = false;
  await visit(page, outer);
  await expectSaved(page);
  expect(await running(page)).toBe(FIRST);
  await visit(page, inner);
  expect(await running(page)).toBe(SECOND);
});
