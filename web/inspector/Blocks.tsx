// The CFG: the blocks in their order, with their edges in the margin and their live-in lanes beside them.

import "./cfg.css";
import { useEffect, useMemo, useRef } from "react";
import { usePage } from "../app/context";
import { useAnswer } from "../backend/hooks";
import { routeArcs } from "./arcs";
import type { TabProps } from "./Inspector";
import { useStory } from "./Selection";

const BLOCK_HEIGHT = 30;
const TRACK_WIDTH = 8;
const WIDEST_MARGIN = 140;

export function Blocks(props: TabProps) {
  const { ask, moment } = props;
  const { state, step, show } = usePage();
  const blocks = useAnswer(ask, [moment, state.register], (explorer) => explorer.blocks(moment, state.register));
  const arcs = useMemo(() => routeArcs(blocks?.map(({ successors }) => successors) ?? []), [blocks]);
  const { story } = useStory(props);
  const finding = state.finding === undefined ? undefined : step?.verdict?.findings[state.finding];
  const path = finding?.path ?? story?.path ?? [];

  const list = useRef<HTMLUListElement>(null);
  const [pathStart] = path;
  useEffect(() => {
    const position = blocks?.findIndex(({ name }) => name === pathStart) ?? -1;
    list.current?.children[position]?.scrollIntoView({ block: "nearest" });
  }, [blocks, pathStart]);
  if (!blocks) return null;

  const tracks = arcs.reduce((most, { track }) => Math.max(most, track + 1), 1);
  const spacing = Math.min(TRACK_WIDTH, WIDEST_MARGIN / tracks);
  const width = tracks * spacing + 12;
  const isTaken = (from: number, to: number) =>
    path.some((name, at) => name === blocks[from]?.name && path[at + 1] === blocks[to]?.name);
  return (
    <div className={finding ? "cfg of-finding" : "cfg"}>
      <svg width={width} height={blocks.length * BLOCK_HEIGHT} aria-hidden="true">
        {arcs.map(({ from, to, track }) => (
          <path
            key={`${from} ${to}`}
            className={isTaken(from, to) ? "on-path" : undefined}
            d={`M${width},${(from + 0.68) * BLOCK_HEIGHT} H${width - 10 - track * spacing} V${(to + 0.32) * BLOCK_HEIGHT} H${width} m-5,-3 l5,3 l-5,3`}
          />
        ))}
      </svg>
      <ul ref={list} aria-label="Blocks">
        {blocks.map(({ name, firstInstruction, successors, liveIn, liveInCount }) => (
          <li key={name} style={{ height: BLOCK_HEIGHT }}>
            <button
              type="button"
              className={path.includes(name) ? "control on-path" : "control"}
              title={`Successors: ${successors.map((next) => blocks[next]?.name).join(", ") || "none"}`}
              onClick={() => show({ instructions: firstInstruction === undefined ? [] : [firstInstruction] })}
            >
              {name}
            </button>
            <code>
              {liveIn
                .map(({ register, lanes }) => register + (lanes.length > 0 ? `{${lanes.join(" ")}}` : ""))
                .join(" ")}
              {liveInCount > liveIn.length && ` and ${liveInCount - liveIn.length} more`}
            </code>
          </li>
        ))}
      </ul>
    </div>
  );
}
