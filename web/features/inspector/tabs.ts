import { Decisions } from "../decisions/Decisions";
import { Spills } from "../reports/Spills";
import { TwoLogs } from "../reports/TwoLogs";
import { LazySchedule } from "../schedule/LazySchedule";
import { Blocks } from "./Blocks";
import { DataFlow } from "./DataFlow";
import { History } from "./History";
import { Registers } from "./Registers";
import { Selection } from "./Selection";

/** Links and lessons name a tab by its key. */
export const TABS = {
  dataFlow: { title: "Data flow", Content: DataFlow },
  why: { title: "Why", Content: Selection },
  decisions: { title: "Decisions", Content: Decisions },
  history: { title: "History", Content: History },
  registers: { title: "Registers", Content: Registers },
  cfg: { title: "CFG", Content: Blocks },
  schedule: { title: "Schedule", Content: LazySchedule },
  spills: { title: "Spills", Content: Spills },
  logs: { title: "Two logs", Content: TwoLogs },
};

export type TabName = keyof typeof TABS;
