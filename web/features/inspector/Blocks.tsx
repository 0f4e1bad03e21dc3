// The CFG: the blocks in their order, with their edges in the margin and their live-in lanes beside them.

import "./cfg.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useMemo, useRef } from "react";
import { useAnswer, useSlice } from "../../backend/hooks";
import type { BlockView } from "../../backend/model";
import { usePage } from "../../state/context";
import { reveal } from "../../ui/reveal";
import { routeArcs } from "./arcs";
import { useStory } from "./Selection";
import type { TabProps } from "./tabProps";

const BLOCK_HEIGHT = 30;
const TRACK_WIDTH = 8;
const WIDEST_MARGIN = 140;

export function Blocks(props: TabProps) {
  const { ask, moment } = props;
  const { state, step, show } = usePage();
  const { register } = state;
  const graph = useAnswer(ask, moment, (explorer) => explorer.blockGraph(moment));
  const [cursor] = state.instructions;
  const current = useAnswer(ask, [moment, cursor], async (explorer) =>
    cursor === undefined ? undefined : explorer.blockOf(moment, cursor),
  );
  const names = graph?.names ?? [];
  const arcs = useMemo(() => routeArcs(graph?.successors ?? []), [graph]);
  const { story } = useStory(props);
  const finding = state.finding === undefined ? undefined : step?.verdict?.findings[state.finding];
  const path = finding?.path ?? story?.path ?? [];

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: names.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => BLOCK_HEIGHT,
    overscan: 6,
  });
  const items = list.getVirtualItems();
  const blockAt = useSlice(ask, [moment, register], items, (explorer, start, end) =>
    explorer.blocksIn(moment, register, start, end),
  );
  const wanted = path[0] === undefined ? (current ?? -1) : names.indexOf(path[0]);
  const isListed = wanted >= 0 && wanted < names.length;
  useEffect(() => {
    if (isListed) reveal(list, wanted);
  }, [list, wanted, isListed]);

  const [first, last] = [items[0]?.index ?? 0, items.at(-1)?.index ?? 0];
  const shownArcs = arcs.filter(({ from, to }) => Math.min(from, to) <= last && Math.max(from, to) >= first);
  const tracks = arcs.reduce((most, { track }) => Math.max(most, track + 1), 1);
  const spacing = Math.min(TRACK_WIDTH, WIDEST_MARGIN / tracks);
  const width = tracks * spacing + 12;
  const taken = new Set(path.map((name, at) => `${name} ${path[at + 1]}`));
  const outline = (isTaken: boolean) =>
    shownArcs
      .filter(({ from, to }) => taken.has(`${names[from]} ${names[to]}`) === isTaken)
      .map(({ from, to, track }) => {
        const y = (block: number, depth: number) =>
          (Math.max(first - 1, Math.min(block, last + 1)) - first + depth) * BLOCK_HEIGHT;
        return `M${width},${y(from, 0.68)} H${width - 10 - track * spacing} V${y(to, 0.32)} H${width} m-5,-3 l5,3 l-5,3`;
      })
      .join("");
  return (
    <div
      ref={scroller}
      className={finding ? "cfg of-finding" : "cfg"}
      aria-busy={!graph || items.some(({ index }) => !blockAt(index))}
    >
      <div style={{ height: list.getTotalSize(), paddingTop: first * BLOCK_HEIGHT }}>
        <svg width={width} height={items.length * BLOCK_HEIGHT} aria-hidden="true">
          <path d={outline(false)} />
          <path className="on-path" d={outline(true)} />
        </svg>
        <ul aria-label="Blocks">
          {items.map(({ index }) => {
            const block = blockAt(index);
            const [name = "", instruction] = [names[index], block?.firstInstruction];
            return (
              <li key={name} style={{ height: BLOCK_HEIGHT }}>
                <button
                  type="button"
                  className={path.includes(name) ? "control on-path" : "control"}
                  aria-current={index === current}
                  title={`Successors: ${graph?.successors[index]?.map((next) => names[next]).join(", ") || "none"}`}
                  onClick={() => show({ instructions: instruction === undefined ? [] : [instruction] })}
                >
                  {name}
                </button>
                <code>{block && liveInText(block)}</code>
              </li>
            );
          })}
        </ul>
      </div>
    </div>
  );
}

function liveInText({ liveIn, liveInCount }: BlockView): string {
  const listed = liveIn.map(({ register, lanes }) => register + (lanes.length > 0 ? `{${lanes.join(" ")}}` : ""));
  return listed.join(" ") + (liveInCount > liveIn.length ? ` and ${liveInCount - liveIn.length} more` : "");
}
