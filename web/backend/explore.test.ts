import { expect, test, vi } from "vitest";
import type { Connection } from "./connection";
import { type Exploration, explore } from "./explore";

/** Explores with a stand-in for the worker, whose three steps each call `runStep` and then `check`. */
function start(runStep: (step: number) => Promise<void>, check = async (_step: number) => {}) {
  const open = async () => {
    let step = 0;
    return {
      overview: async () => ({ plan: { steps: [{ name: "input" }, { name: "first" }, { name: "second" }] } }),
      runStep: () => runStep(step++).then(() => ({ outcome: {} })),
      check: (step: number) => check(step).then(() => ({ kind: "proved" })),
      mir: async () => "the text",
    };
  };
  const backend = { choices: async () => ({}), read: async () => ({ pack: "x86" }), hasPack: async () => true, open };
  const connection = { call: (request) => request(backend as never), stop: vi.fn() } satisfies Partial<Connection>;
  const superseded = new AbortController();
  const published: Exploration[] = [];
  explore({ connection, fetchPack: vi.fn() }, { source: "", request: {} }, superseded.signal, (each) =>
    published.push(each),
  );
  return { connection, superseded, published };
}

/** The stand-in uses no timers, so it has done all it can by the time one fires. */
const idle = () => new Promise((resolve) => setTimeout(resolve));

test("each step is published as it finishes, and then each verdict", async () => {
  const { published } = start(async () => {});
  await idle();
  expect(published.map(({ run, isFinished }) => [run?.outcomes.length, run?.verdicts.length, isFinished])).toEqual([
    [1, 1, false],
    [2, 1, false],
    [3, 1, false],
    [3, 2, false],
    [3, 3, false],
    [3, 3, true],
  ]);
});

test("replies to a superseded request are dropped", async () => {
  let finishStep = () => {};
  const { superseded, published } = start(async (step) => {
    if (step === 1) await new Promise<void>((resolve) => (finishStep = resolve));
  });
  await idle();
  const onAnswer = vi.fn();
  published[0]?.run?.ask((explorer) => explorer.mir(0)).then(onAnswer);
  superseded.abort();
  finishStep();
  await idle();
  expect(published).toHaveLength(1);
  expect(onAnswer).not.toHaveBeenCalled();
});

test("a panic fails its step, and a new worker serves the steps before it", async () => {
  const { connection, published } = start(async (step) => {
    if (step === 2) throw new Error("segments are sorted");
  });
  await idle();
  const { run, crash, isFinished } = published.at(-1) as Exploration;
  expect(connection.stop).toHaveBeenCalledOnce();
  expect({ crash, isFinished }).toEqual({ crash: undefined, isFinished: true });
  expect(run?.outcomes[2]?.outcome.failure?.message).toContain("segments are sorted");
  expect(await run?.ask((explorer) => explorer.mir(1))).toBe("the text");
});

test("a panic in a check leaves that step undecided, and the others are still checked", async () => {
  const { published } = start(
    async () => {},
    async (step) => {
      if (step === 1) throw new Error("terms are interned");
    },
  );
  await idle();
  expect(published.at(-1)?.run?.verdicts).toMatchObject([
    undefined,
    { kind: "undecided", detail: expect.stringContaining("terms are interned") },
    { kind: "proved" },
  ]);
});

test("a panic before any step is a crash, not an endless restart", async () => {
  const { connection, published } = start(() => Promise.reject(new Error("out of memory")));
  await idle();
  expect(connection.stop).toHaveBeenCalledOnce();
  expect(published).toMatchObject([{ crash: "out of memory", isFinished: true }]);
});
