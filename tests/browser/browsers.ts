// Firefox and WebKit as Debian packages them, which Playwright cannot drive.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect } from "@playwright/test";
import { type KeyInput, launch } from "puppeteer-core";

/** As much of a browser as the main flows need. */
export interface Browser {
  goto(address: string): Promise<unknown>;
  /** The value of a JavaScript expression. */
  evaluate(expression: string): Promise<unknown>;
  click(selector: string): Promise<unknown>;
  /** Presses the key of each character, with Ctrl if `isShortcut`. */
  type(text: string, isShortcut?: boolean): Promise<unknown>;
  close(): Promise<unknown>;
}

/** Through Puppeteer, which speaks WebDriver BiDi. */
export async function firefox(): Promise<Browser> {
  const executablePath = execFileSync("which", ["firefox-esr"]).toString().trim();
  const browser = await launch({ browser: "firefox", executablePath, defaultViewport: { width: 1366, height: 768 } });
  const page = await browser.newPage();
  return {
    goto: (address) => page.goto(address),
    evaluate: (expression) => page.evaluate(expression),
    click: (selector) => page.click(selector),
    async type(text, isShortcut) {
      if (isShortcut) await page.keyboard.down("Control");
      for (const key of text) await page.keyboard.press(key as KeyInput);
      if (isShortcut) await page.keyboard.up("Control");
    },
    close: () => browser.close(),
  };
}

/** WebKitGTK on a virtual display, through its classic WebDriver server. */
export async function webkit(): Promise<Browser> {
  const port = await freePort();
  // A group of its own, so that the display and the browser end with it.
  const server = spawn("xvfb-run", ["--auto-servernum", "WebKitWebDriver", `--port=${port}`], {
    detached: true,
    stdio: "ignore",
  });
  async function call(path: string, body?: object, method = body ? "POST" : "GET") {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }
  const stop = () => process.kill(-(server.pid as number));
  let session: string;
  try {
    await expect(() => call("/status")).toPass({ timeout: 30_000 });
    session = `/session/${(await call("/session", { capabilities: {} })).sessionId}`;
  } catch (error) {
    stop();
    throw error;
  }
  const CONTROL = "\uE009";
  const [down, up] = [(value: string) => ({ type: "keyDown", value }), (value: string) => ({ type: "keyUp", value })];
  return {
    goto: (url) => call(`${session}/url`, { url }),
    evaluate: (expression) => call(`${session}/execute/sync`, { script: `return ${expression}`, args: [] }),
    async click(value) {
      const [id] = Object.values(await call(`${session}/element`, { using: "css selector", value }));
      await call(`${session}/element/${id}/click`, {});
    },
    type(text, isShortcut) {
      const presses = [...text].flatMap((key) => [down(key), up(key)]);
      const actions = isShortcut ? [down(CONTROL), ...presses, up(CONTROL)] : presses;
      return call(`${session}/actions`, { actions: [{ type: "key", id: "keyboard", actions }] });
    },
    close: () => call(session, undefined, "DELETE").finally(stop),
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
