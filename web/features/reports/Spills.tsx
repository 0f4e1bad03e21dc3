// Where the code spills and why: the functions by cost, this function's loops by cost, and one loop in detail.

import "./reports.css";
import { useState } from "react";
import { type Ask, type Exploration, jobOfAllFunctions } from "../../backend/exploration";
import { isOnlyDumps } from "../../backend/explore";
import { useFreshAnswer } from "../../backend/hooks";
import type { FunctionSpills, LoopSpills } from "../../backend/model";
import { usePage } from "../../state/context";
import { Hint } from "../../ui/Section";
import { LoopDetails } from "./LoopDetails";
import { LeftOut, Ranking } from "./Ranking";
import { useRanking } from "./useRanking";
import { costText, countsText } from "./words";

export function Spills({ ask }: { ask: Ask }) {
  const { exploration } = usePage();
  // A log's dumps are there from the start, and need not wait for their checks.
  const isLog = exploration?.run && isOnlyDumps(exploration.job, exploration.run.plan);
  const isReady = isLog || (exploration?.isFinished && !exploration.isCancelled);
  const report = useFreshAnswer(ask, isReady, async (explorer) => (isReady ? explorer.spills() : undefined));
  if (!exploration) return null;
  const [spills] = report?.functions ?? [];
  return (
    <div className="report" aria-busy={!report && !exploration.isCancelled}>
      {exploration.functions.length > 1 && <Functions exploration={exploration} />}
      {spills && <Loops key={spills.name} ask={ask} spills={spills} />}
      {!report && <Hint>{exploration.isCancelled ? "The run was cancelled." : "Waiting for the last step…"}</Hint>}
      {report?.skipped[0] && <Hint>This function's spills cannot be counted: {report.skipped[0].reason}.</Hint>}
    </div>
  );
}

function Functions({ exploration }: { exploration: Exploration }) {
  const { dispatch } = usePage();
  const { ranking, failure } = useRanking(jobOfAllFunctions(exploration), (backend, pack) => backend.rankSpills(pack));
  const functions = ranking?.functions ?? [];
  const entries = functions.map((spills) => ({
    key: spills.name,
    title: spills.name,
    figure: costText(spills.cost),
    detail: countsText(spills),
    share: spills.cost / (functions[0]?.cost || 1),
  }));
  function open(name: string) {
    const pass = functions.find((spills) => spills.name === name)?.step;
    dispatch({ type: "request", request: { function: name }, view: { pass } });
  }
  return (
    <Ranking label="Functions by cost" entries={entries} current={exploration.functionName} choose={open}>
      {!ranking && <p className="aside">{failure ?? <progress aria-label="Ranking the functions" />}</p>}
      <LeftOut skipped={ranking?.skipped ?? []} />
    </Ranking>
  );
}

function Loops({ ask, spills: { loops, step } }: { ask: Ask; spills: FunctionSpills }) {
  const [chosen, choose] = useState<string>();
  const keyOf = ({ header }: LoopSpills) => String(header);
  const current = loops.find((loop) => keyOf(loop) === chosen) ?? loops[0];
  if (!current) return <Hint>This function has no spill code and no leftover copies.</Hint>;
  const entries = loops.map((loop) => ({
    key: keyOf(loop),
    title:
      loop.header === undefined ? "Outside loops" : `Loop at bb.${loop.header}${loop.source ? `, ${loop.source}` : ""}`,
    figure: costText(loop.cost),
    detail: countsText(loop),
    share: loop.cost / (loops[0]?.cost || 1),
  }));
  return (
    <>
      <Ranking label="Loops by cost" entries={entries} current={keyOf(current)} choose={choose} />
      <LoopDetails key={keyOf(current)} ask={ask} loop={current} pass={step} />
    </>
  );
}
