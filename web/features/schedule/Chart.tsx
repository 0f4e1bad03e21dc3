// A block from left to right: the pressure after each instruction in the old order and in the new, a line for each move
// between the two, and under them the dependences of the selected instruction.

import { useState } from "react";
import type { Relative, Schedule, ScheduledInstruction } from "../../backend/model";
import { usePage } from "../../state/context";

export function Chart({ schedule }: { schedule: Schedule }) {
  const { block, length, first, before, after, banks, placement } = schedule;
  const [cursor] = usePage().state.instructions;
  const [chosen, choose] = useState<string>();
  const bank = banks.find((bank) => bank.class === chosen) ?? banks[0];
  const width = Math.max(before.length, after.length, 1);
  const scale = { width, most: Math.max(1, ...(bank?.peaks ?? [])), available: bank?.available ?? 0 };
  const x = (position: number) => position - first + 0.5;
  const own = first + after.findIndex(({ instruction }) => instruction === placement?.instruction);
  // A longer arc hangs lower, so that those from one instruction do not cross.
  const arc = ({ position }: Relative) => {
    const depth = 0.4 + 0.9 * Math.sqrt(Math.min(1, Math.abs(position - own) / width));
    return `M${x(own)},0 C${x(own)},${depth} ${x(position)},${depth} ${x(position)},0`;
  };
  const leaving = before.flatMap(({ instruction, other }, index) =>
    other === undefined ? [] : [{ instruction, from: first + index, to: other }],
  );
  const arriving = after.flatMap(({ instruction, other }, index) =>
    other === undefined || before[other - first] ? [] : [{ instruction, from: other, to: first + index }],
  );

  return (
    <section className="chart" aria-label="Pressure before and after">
      <header>
        <h3>
          {block} {after.length < length && <span>{`${first + 1} to ${first + after.length} of ${length}`}</span>}
        </h3>
        {banks.map((each) => (
          <button
            key={each.class}
            type="button"
            className="control quiet"
            aria-pressed={each === bank}
            onClick={() => choose(each.class)}
          >
            {each.class}: peak {each.peaks[0]} → {each.peaks[1]} of {each.available}
          </button>
        ))}
      </header>
      <span>Before</span>
      <Bars instructions={before} levels={bank?.before ?? []} {...scale} />
      <span>Moves</span>
      <svg viewBox={`0 0 ${width} 1`} preserveAspectRatio="none" aria-hidden="true">
        {[...leaving, ...arriving].map(({ instruction, from, to }) => (
          <path
            key={instruction}
            className={instruction === cursor ? "selected" : from === to ? "still" : undefined}
            d={`M${x(from)},0 C${x(from)},0.5 ${x(to)},0.5 ${x(to)},1`}
          />
        ))}
      </svg>
      <span>After</span>
      <Bars instructions={after} levels={bank?.after ?? []} {...scale} />
      <span />
      <svg viewBox={`0 0 ${width} 1`} preserveAspectRatio="none" aria-hidden="true">
        <path className="predecessor" d={placement?.predecessors.listed.map(arc).join("")} />
        <path className="successor" d={placement?.successors.listed.map(arc).join("")} />
      </svg>
    </section>
  );
}

interface BarsProps {
  instructions: ScheduledInstruction[];
  levels: number[];
  /** In instructions. */
  width: number;
  /** The level of a full bar. */
  most: number;
  available: number;
}

/** So many bars have room for their figures. */
const MOST_LABELLED = 24;

function Bars({ instructions, levels, width, most, available }: BarsProps) {
  const { state, show } = usePage();
  return (
    <div className="bars">
      {instructions.map(({ instruction, label }, index) => {
        const level = levels[index] ?? 0;
        return (
          <button
            key={instruction}
            type="button"
            tabIndex={-1}
            title={`${label}: ${level} live`}
            aria-pressed={state.instructions[0] === instruction}
            style={{ width: `${100 / width}%` }}
            onClick={() => show({ instructions: [instruction] })}
          >
            <span className={level > available ? "over" : undefined} style={{ height: `${(100 * level) / most}%` }} />
            {width <= MOST_LABELLED && <b>{level}</b>}
          </button>
        );
      })}
      {available <= most && <span className="limit" style={{ bottom: `${(100 * available) / most}%` }} />}
    </div>
  );
}
