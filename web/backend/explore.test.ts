import { expect, test, vi } from "vitest";
import { type Exploration, explore } from "./explore";
import type { Workers } from "./workers";

type Role = "viewer" | "judge";
type Hook = (call: string) => Promise<void> | void;

/** Explores with stand-ins for the workers, whose three steps report each call, such as "viewer runs 1", to `hook`. */
function start(hook: Hook = () => {}, { source = "", origin = "pass", request = {} } = {}) {
  const calls: string[] = [];
  const report = async (call: string) => {
    calls.push(call);
    await hook(call);
  };
  const explorerOf = (role: Role) => {
    let [step, replayed] = [0, 0];
    return {
      overview: async () => ({ plan: { steps: ["input", "first", "second"].map((name) => ({ name, origin })) } }),
      runStep: () => report(`${role} runs ${step++}`).then(() => ({ outcome: {} })),
      check: (step: number) => report(`${role} checks ${step}`).then(() => ({ kind: "proved" })),
      mir: (step: number) => report(`${role} prints ${step}`).then(() => "the text"),
      pairing: async (step: number) => [step],
      adoptPairing: ([step]: number[]) => report(`${role} adopts ${step}`),
      replayStep: () =>
        report(`${role} replays ${++replayed}`).then(() =>
          replayed < 2 ? undefined : { steps: [], decisions: [0, 7] },
        ),
      compare: () => report(`${role} compares`).then(() => ({ steps: [] })),
      checkOther: async (step: number) =>
        step > 2 ? undefined : report(`${role} checks the other ${step}`).then(() => [{ pass: `other ${step}` }]),
    };
  };
  const connection = (role: Role) => ({
    role,
    call: (request: (backend: object) => unknown) => request({ choices: async () => ({}) }),
    waitUntilIdle: async () => {},
    stop: () => calls.push(`${role} ends`),
  });
  const workers = {
    viewer: connection("viewer"),
    judge: connection("judge"),
    read: async () => ({ pack: "x86" }),
    open: async ({ role }: { role: Role }) => explorerOf(role),
    stop: () => {},
  };
  const superseded = new AbortController();
  const published: Exploration[] = [];
  const job = { source, request };
  const cancel = explore(workers as unknown as Workers, job, superseded.signal, (each) => published.push(each));
  const last = () => published.at(-1) as Exploration;
  const print = (step: number, signal?: AbortSignal) => last().run?.ask((explorer) => explorer.mir(step), signal);
  return { calls, cancel, superseded, published, last, print };
}

/** The stand-ins use no timers, so they have done all they can by the time one fires. */
const idle = () => new Promise((resolve) => setTimeout(resolve));

/** Holds up one call until it is released. */
function holding(held: string) {
  let release = () => {};
  const hook: Hook = (call) => (call === held ? new Promise((resolve) => (release = resolve)) : undefined);
  return { hook, release: () => release() };
}

function failing(fatal: string, message: string): Hook {
  return (call) => (call === fatal ? Promise.reject(new Error(message)) : undefined);
}

test("each step is published as it finishes, and then each verdict", async () => {
  const { published } = start();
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

test("each pass runs once, and is checked where it ran", async () => {
  const { calls } = start();
  await idle();
  expect(calls).toEqual(["viewer runs 0", "viewer runs 1", "viewer runs 2", "viewer checks 1", "viewer checks 2"]);
});

test("the judge of a long log is ended after its last check, and that of a short one is kept", async () => {
  const [short, long] = ["", " ".repeat(1e6)].map((source) => start(undefined, { source, origin: "llc" }));
  await idle();
  expect(short?.calls.at(-1)).toBe("judge checks 2");
  expect(long?.calls.slice(-2)).toEqual(["judge checks 2", "judge ends"]);
});

test("a question goes before the next pass, unless it is outdated by then", async () => {
  const { hook, release } = holding("viewer runs 1");
  const { calls, print } = start(hook);
  await idle();
  print(0, AbortSignal.abort());
  print(1);
  release();
  await idle();
  expect(calls.slice(1, 4)).toEqual(["viewer runs 1", "viewer prints 1", "viewer runs 2"]);
});

test("a question goes before the next check", async () => {
  const { hook, release } = holding("viewer checks 1");
  const { calls, print } = start(hook);
  await idle();
  print(2);
  release();
  await idle();
  expect(calls.slice(-3)).toEqual(["viewer checks 1", "viewer prints 2", "viewer checks 2"]);
});

test("a question does not wait for the check of a log", async () => {
  const { print } = start(holding("judge checks 1").hook, { origin: "llc" });
  await idle();
  expect(await print(2)).toBe("the text");
});

test("a log is replayed while it is checked, and the decisions are counted once both have ended", async () => {
  const { hook, release } = holding("judge checks 1");
  const { calls, last } = start(hook, { origin: "llc" });
  await idle();
  expect(calls).toContain("viewer replays 2");
  expect(last().isFinished).toBe(false);
  release();
  await idle();
  expect(last().run?.outcomes.map(({ outcome }) => outcome.decisions)).toEqual([0, 7, 0]);
});

test("the check of a log does not wait for its replay, and a question comes after the pairings so far", async () => {
  const { hook, release } = holding("viewer replays 1");
  const { calls, last, print } = start(hook, { origin: "llc" });
  await idle();
  expect(last().run?.verdicts).toHaveLength(3);
  print(2);
  release();
  await idle();
  expect(calls.slice(-4)).toEqual(["viewer adopts 1", "viewer adopts 2", "viewer prints 2", "viewer replays 2"]);
});

test("a new worker makes a finished replay again, but not one that was cancelled", async () => {
  const finished = start(failing("viewer prints 1", "rows are sorted"), { origin: "llc" });
  const cancelled = start(holding("viewer replays 2").hook, { origin: "llc" });
  await idle();
  finished.print(1);
  cancelled.cancel();
  await Promise.all([finished.print(2), cancelled.print(2)]);
  const inNewWorker = (calls: string[]) =>
    calls.slice(calls.indexOf("viewer ends")).filter((call) => /replays|prints/.test(call));
  expect(inNewWorker(finished.calls)).toEqual(["viewer replays 1", "viewer replays 2", "viewer prints 2"]);
  expect(inNewWorker(cancelled.calls)).toEqual(["viewer prints 2"]);
});

test("a comparison is shown before the other run is checked", async () => {
  const { hook, release } = holding("viewer checks the other 1");
  const { last } = start(hook, { request: { compare: [] } });
  await idle();
  expect(last()).toMatchObject({ isFinished: false, run: { comparison: { steps: [] } } });
  release();
  await idle();
  expect(last().run?.otherFindings).toEqual([{ pass: "other 1" }, { pass: "other 2" }]);
});

test("replies to a superseded request are dropped", async () => {
  const { hook, release } = holding("viewer runs 1");
  const { superseded, published, print } = start(hook);
  await idle();
  const onAnswer = vi.fn();
  print(0)?.then(onAnswer);
  superseded.abort();
  release();
  await idle();
  expect(published).toHaveLength(1);
  expect(onAnswer).not.toHaveBeenCalled();
});

test("cancelling ends the pass that is running, and the steps before it can still be shown", async () => {
  const { calls, cancel, last, print } = start(holding("viewer runs 2").hook);
  await idle();
  cancel();
  expect(last()).toMatchObject({ isCancelled: true, isFinished: true });
  expect(await print(1)).toBe("the text");
  expect(calls.slice(3)).toEqual(["viewer ends", "viewer runs 0", "viewer runs 1", "viewer prints 1"]);
});

test("a panic fails its step, and a new worker serves the steps before it", async () => {
  const { calls, last, print } = start(failing("viewer runs 2", "segments are sorted"));
  await idle();
  expect(last()).toMatchObject({ isFinished: true, restarts: [{ pass: "second", cause: "segments are sorted" }] });
  expect(last().run?.outcomes[2]?.outcome.failure?.message).toContain("segments are sorted");
  expect(await print(1)).toBe("the text");
  expect(calls.filter((call) => call.endsWith("runs 2"))).toHaveLength(1);
});

test("a panic in a check leaves that step undecided, and the others are still checked", async () => {
  const { last } = start(failing("viewer checks 1", "terms are interned"));
  await idle();
  expect(last().run?.verdicts).toMatchObject([
    undefined,
    { kind: "undecided", detail: expect.stringContaining("terms are interned") },
    { kind: "proved" },
  ]);
});

test("a question that panics is not put again, and the next is answered", async () => {
  const { calls, last, print } = start(failing("viewer prints 1", "rows are sorted"));
  await idle();
  print(1);
  expect(await print(2)).toBe("the text");
  expect(last().restarts).toMatchObject([{ cause: "rows are sorted" }]);
  expect(calls.filter((call) => call === "viewer prints 1")).toHaveLength(1);
});

test("a trap before any step is a crash, not an endless restart", async () => {
  const { calls, published } = start(failing("viewer runs 0", "unreachable"));
  await idle();
  expect(calls).toEqual(["viewer runs 0", "viewer ends"]);
  expect(published).toMatchObject([{ crash: "it ran out of memory", isFinished: true }]);
});
