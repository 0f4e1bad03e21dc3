// A user's program. It is copied beside an installed package, compiled and run, with the checkout's path as argument.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compare, InputError, type Run, replay, runPasses, spills } from "lanescope-web";

const read = (path: string) => readFileSync(join(process.argv[2] as string, path));
const example = (name: string) => read(`web/examples/${name}.mir`).toString();
const NEON = example("neon");
const x86 = (name: string, value: number) => `---
name: ${name}
tracksRegLiveness: true
body: |
  bb.0:
    %0:gr32 = MOV32ri ${value}
    $eax = COPY %0
    RET 0, $eax
...
`;
const X86 = ["-mtriple=x86_64"];
const guilty = (run: Run) => run.steps.find((step) => step.check()?.kind === "findings")?.name;

test("each step has its code, intervals, decisions and verdict", async () => {
  const run = await runPasses(NEON);
  assert.equal(run.function, "swap_channels");
  assert.match(run.step("input").mir(), /%5:qqq = LD3Threev16b %0/);
  assert.match(run.mir(), / = LD3Threev16b renamable \$x/);
  assert.equal(run.step("input").interval("%5")?.ranges[3]?.name, "qsub2");
  const coalescer = run.step("register-coalescer");
  assert.ok(coalescer.changes.removed > 0);
  assert.ok(coalescer.decisions().some(({ registers }) => registers.includes("%5")));
  assert.equal(coalescer.check()?.kind, "proved");
  assert.throws(() => run.step("coalescer"), /no step 'coalescer', only input, /);

  run.free();
  run.free();
  assert.throws(() => coalescer.mir(), /freed/);
});

test("runs on several targets can overlap, and each finds its pack", async () => {
  const runs = await Promise.all(["rvv", "amdgpu", "hvx", "x86", "mve", "rvv"].map((name) => runPasses(example(name))));
  assert.equal(new Set(runs.map(({ triple }) => triple)).size, 5);
  for (const run of runs) assert.match(run.mir(), /noVRegs: +true/);
});

test("flags, a function, a second text and a pack can be given", async () => {
  const flags = ["-coalesce-subreg-to-reg", "-mcp-use-is-copy-instr"];
  const source = example("superreg-defs");
  assert.equal(guilty(await runPasses(source, { flags })), undefined);
  assert.ok(guilty(await runPasses(source, { flags: [...flags, "-replay-bug=no-superreg-defs"] })));

  const pack = read("crates/target/packs/x86.pack");
  const second = await runPasses(x86("one", 1) + x86("two", 2), { flags: X86, function: "two", pack });
  assert.deepEqual(second.functions, ["one", "two"]);
  assert.match(second.mir(), /\$eax = MOV32ri 2/);

  const pair = await runPasses(NEON, { after: NEON });
  assert.equal(pair.steps.length, 2);
  assert.equal(guilty(pair), undefined);
  assert.ok(guilty(await runPasses(NEON, { after: NEON.replace("%5.qsub0", "%5.qsub1") })));
});

test("logs are reported on", async () => {
  const log = (name: string) => read(`web/examples/logs/${name}.log`).toString();
  const [mix] = (await spills(log("mix-22"))).functions;
  assert.deepEqual([mix?.name, mix?.stores, mix?.reloads], ["mix", 1, 1]);
  assert.equal(mix?.loops[0]?.sites[0]?.kind, "reload");

  const [replayed] = (await replay(log("mix-22"), { function: "mix" })).functions;
  assert.ok(replayed?.steps.find(({ pass }) => pass === "greedy")?.isSame);
  await assert.rejects(replay(NEON), /not a log/);

  const [changed] = (await compare(log("splat-19"), log("splat-22"))).functions;
  assert.deepEqual([changed?.firstDifference, changed?.old.reloads, changed?.new.reloads], ["greedy", 1, 0]);
});

test("bad input is refused with its cause and place, and the next run works", async () => {
  const refused = (pattern: RegExp) => (error: unknown) => error instanceof InputError && pattern.test(error.message);
  await assert.rejects(runPasses(x86("f", 1).replace("COPY", "COPY ,"), { flags: X86 }), refused(/^7:\d+: /));
  await assert.rejects(runPasses("not MIR"), refused(/MIR/));
  await assert.rejects(runPasses(NEON, { flags: ["-run-pass=gredy"] }), refused(/did you mean 'greedy'/));
  await assert.rejects(runPasses(NEON, { function: "swap" }), refused(/no function 'swap', only swap_channels/));
  await assert.rejects(runPasses(NEON, { pack: new Uint8Array(9) }), refused(/pack/));

  const starved = await runPasses(NEON, { flags: ["-stress-regalloc=1", "-debug-only=regalloc"] });
  assert.ok(starved.notes.some(({ message }) => message.includes("-debug-only")));
  assert.equal(starved.steps.at(-1)?.name, "greedy");
  assert.throws(() => starved.mir(), /^Error: greedy failed: /);
});

test("after a crash, open runs say that they are lost, and the next starts afresh", async ({ mock }) => {
  const open = await runPasses(NEON);
  // The backend reads the clock in the middle of a step, so this unwinds it as a stack overflow would.
  const clock = mock.method(performance, "now", () => {
    throw new RangeError("Maximum call stack size exceeded");
  });
  await assert.rejects(runPasses(NEON), RangeError);
  clock.mock.restore();
  assert.throws(() => open.mir(), /lost when the backend crashed/);
  open.free();
  assert.match((await runPasses(NEON)).mir(), /noVRegs: +true/);
});

test("the types refuse misuse", async () => {
  // @ts-expect-error: flags are a list of words.
  await assert.rejects(runPasses(NEON, { flags: "-regalloc=fast" }), TypeError);
  // @ts-expect-error: the source is text.
  await assert.rejects(runPasses(undefined), TypeError);
});
