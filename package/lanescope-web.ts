#!/usr/bin/env node
// The `lanescope-web` command, which serves the built page to this machine alone.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import sirv from "sirv";

const HOST = "127.0.0.1";
/** A browser keeps drafts and progress by port, so it is the same each time, and not one that other tools favour. */
const DEFAULT_PORT = 5263;
const USAGE = `Usage: lanescope-web [--port N]

Serves Lanescope's page on this machine alone, until it is interrupted.

  -p, --port N   the port: ${DEFAULT_PORT} unless given, and 0 for any that is free
  -h, --help
      --version`;

function refuse(message: string): never {
  console.error(`lanescope-web: ${message}`);
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({
      options: {
        port: { type: "string", short: "p", default: String(DEFAULT_PORT) },
        help: { type: "boolean", short: "h" },
        version: { type: "boolean" },
      },
    }).values;
  } catch (error) {
    refuse(`${(error as Error).message} (see --help)`);
  }
}

function serve(port: string) {
  if (!/^\d+$/.test(port) || Number(port) > 65_535) refuse(`--port takes a number from 0 to 65535, not '${port}'`);
  // `dev` looks at the disk for each request, so an upgrade of the package needs no restart.
  const files = sirv(fileURLToPath(new URL("../dist", import.meta.url)), { dev: true, etag: true });
  const server = createServer((request, response) => {
    // The page asks for no ranges, and sirv throws on one that runs backwards.
    delete request.headers.range;
    files(request, response);
  });
  server.on("error", ({ code, message }: NodeJS.ErrnoException) => {
    const cause = code === "EADDRINUSE" ? `port ${port} is in use` : `cannot use port ${port}: ${message}`;
    refuse(`${cause}; choose another with --port`);
  });
  server.listen(Number(port), HOST, () => {
    const bound = server.address() as AddressInfo;
    console.log(`Lanescope is at http://${bound.address}:${bound.port}/`);
  });
}

const { port, help, version } = readArguments();
if (help) console.log(USAGE);
else if (version) {
  console.log("lanescope-web", JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).version);
} else serve(port);
