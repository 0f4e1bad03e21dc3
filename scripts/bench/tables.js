// Each benchmark, as a function that returns a section of docs/performance.md.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { root } from "../shell.js";
import { count, duration, ratio, size, table } from "./markdown.js";
import { measure, measureCheck, measureLibrary, measureLlc, NATIVE, PASSES } from "./measure.js";
import { compiledPrograms, MACHINES, shapeProgram, tupleProgram } from "./programs.js";
import { scheduler } from "./scheduler.js";
import { SHAPES } from "./shapes.js";

const TOOLS = { native: "Native", wasm: "Wasm in Node", llc: "`llc-22`" };
const [SMALL, LARGE, HUGE] = [200, 20_000, 200_000];
const SHAPE_SIZES = [5_000, 50_000];
/** With these limits on a run, the whole ends within minutes even if llc is slow on every shape. */
const [SECONDS_FOR_TUPLES, SECONDS_FOR_OTHERS] = [45, 8];

export const BENCHMARKS = { programs, tuples, shapes, scheduler, library, page, features, download };

const perTool = (results, cell) => Object.keys(TOOLS).map((tool) => results[tool].failure ?? cell(results[tool], tool));
const cost = ({ seconds, bytes }) => `${duration(seconds)}, ${size(bytes)}`;
const againstLlc = ({ native, llc }) => (native.failure || llc.failure ? "" : ratio(native.seconds / llc.seconds));
const costRow = (name, results) => [name, ...perTool(results, cost), againstLlc(results)];
const costTable = (title, rows) => table([title, ...Object.values(TOOLS), "Native ÷ `llc`"], rows);

function growthRow(name, small, large) {
  const growth = ({ seconds, bytes }, tool) =>
    small[tool].failure ?? `${ratio(seconds / small[tool].seconds)}, ${ratio(bytes / small[tool].bytes)}`;
  return [name, ...perTool(large, growth), ""];
}

function programs() {
  const rowsOf = (machine) =>
    compiledPrograms(machine).map((program) =>
      costRow(`${machine}, \`${program.source}\``, measure(program, SECONDS_FOR_OTHERS)),
    );
  return `### C programs\n\n${costTable("Time, peak memory", Object.keys(MACHINES).flatMap(rowsOf))}`;
}

function tuples() {
  const [large, huge] = [LARGE, HUGE].map((size) => measure(tupleProgram(size), SECONDS_FOR_TUPLES));
  const whole = costTable("Time, peak memory", [
    costRow(`${count(LARGE)} instructions`, large),
    costRow(`${count(HUGE)} instructions`, huge),
    growthRow("Growth", large, huge),
  ]);

  const named = [...Object.keys(PASSES), "print"];
  const phaseRow = (name, secondsOf) => [name, ...perTool(large, ({ phases }) => duration(secondsOf(phases)))];
  const byPass = table(
    [`${count(LARGE)} instructions`, ...Object.values(TOOLS)],
    [
      ...Object.keys(PASSES).map((pass) => phaseRow(`\`${pass}\``, (phases) => phases[pass])),
      phaseRow("Printing", (phases) => phases.print),
      phaseRow("Starting, reading and all else", (phases) =>
        named.reduce((rest, name) => rest - phases[name], phases.all),
      ),
    ],
  );
  const checking = duration(measureCheck(tupleProgram(LARGE)));
  const check = `\`lanescope check\` proves \`llc-22\`'s result on the smaller function in ${checking}, reading included.`;
  return `### The tuple function\n\n${whole}\n\n${byPass}\n\n${check}`;
}

function shapes() {
  function rowsOf(shape) {
    const [small, large] = SHAPE_SIZES.map((size) => measure(shapeProgram(shape, size), SECONDS_FOR_OTHERS));
    const growth = growthRow(`… growth from ${count(SHAPE_SIZES[0])}`, small, large);
    return [costRow(shape[0].toUpperCase() + shape.slice(1), large), growth];
  }
  const title = `Time, peak memory at ${count(SHAPE_SIZES[1])} instructions`;
  return `### Awkward shapes\n\n${costTable(title, Object.keys(SHAPES).flatMap(rowsOf))}`;
}

function library() {
  const { library, node } = measureLibrary(tupleProgram(SMALL));
  const rows = [
    ["A Node process that does nothing", duration(node)],
    [`One that takes ${SMALL} instructions through all passes, and prints them`, duration(library)],
    ["Beyond Node's own start", duration(library - node)],
  ];
  return `### The library's start\n\n${table(["Whole process", "Measured"], rows)}`;
}

async function features() {
  const { measureFeatures } = await import("./features.js");
  const [small, large] = [await measureFeatures(SMALL), await measureFeatures(LARGE)];
  const cell = (seconds) => (seconds === undefined ? "" : duration(seconds));
  const row = (name) => [
    name,
    ...["library", "page"].flatMap((way) => [cell(small[way][name]), cell(large[way][name])]),
  ];
  const columns = ["Library", "Page"].flatMap((way) => [SMALL, LARGE].map((size) => `${way}, ${count(size)}`));
  return `### Each feature\n\n${table(["Instructions", ...columns], Object.keys(small.page).map(row))}`;
}

async function page() {
  // Only this benchmark needs a browser's packages.
  const { measurePage } = await import("./page.js");
  const [small, large] = [SMALL, LARGE].map(tupleProgram);
  const { rows, passes } = await measurePage({ small: small.path, large: large.path, flags: large.flags });
  const [same, fewer] = [passes, Object.keys(PASSES)].map((list) => measureLlc(large, list));
  const cells = rows.map(({ name, value, unit }) => [
    name,
    `${count(Math.round(value))} ${unit}`,
    ...[same, fewer].map((seconds) => (name.startsWith("Paste to all") ? ratio(value / 1000 / seconds) : "")),
  ]);
  const headings = [
    "In Chromium",
    "Measured",
    `÷ \`llc\`'s ${duration(same)} for the page's ${passes.length} passes`,
    `÷ its ${duration(fewer)} for the ${Object.keys(PASSES).length} above`,
  ];
  return `### The page\n\n${table(headings, cells)}`;
}

function download() {
  const dist = readdirSync(join(root, "dist"), { recursive: true, withFileTypes: true });
  const files = dist.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  const matching = (pattern) => files.filter((file) => pattern.test(file));
  const sizes = new Map([...files, NATIVE].map((path) => [path, sizesOf(readFileSync(path))]));
  const row = (name, paths) => [
    name,
    ...[0, 1, 2].map((column) => size(paths.reduce((sum, path) => sum + sizes.get(path)[column], 0))),
  ];
  const rows = [
    row("The wasm module", matching(/\.wasm$/)),
    row("HTML, scripts and styles, with the lessons", matching(/\.(html|js|css)$/)),
    row("The AArch64 pack", matching(/aarch64-[\w-]+\.pack$/)),
    row("All of `dist/`", files),
    row("The native `lanescope`, with every pack", [NATIVE]),
  ];
  return `### Download size\n\n${table(["Files", "Plain", "gzip -9", "Brotli"], rows)}`;
}

function sizesOf(bytes) {
  return [bytes, gzipSync(bytes, { level: 9 }), brotliCompressSync(bytes)].map(({ length }) => length);
}
