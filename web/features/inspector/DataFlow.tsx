// Generic MIR as a graph, with what is known of poison in each element and the values of a counterexample.

import "./flow.css";
import { useAnswer } from "../../backend/hooks";
import type { FlowNode } from "../../backend/model";
import { usePage } from "../../state/context";
import { type Cell, layOutLayers } from "./layers";
import type { TabProps } from "./tabProps";

const NODE = { width: 132, height: 36 };
const PITCH = { x: 152, y: 46 };

export function DataFlow({ ask, moment }: TabProps) {
  const { state, step, show } = usePage();
  const [cursor] = state.instructions;
  const nodes =
    useAnswer(ask, [moment, cursor, step?.verdict?.kind], (explorer) => explorer.dataFlow(moment, cursor)) ?? [];
  const cells = layOutLayers(nodes.map(({ inputs }) => inputs));
  const corner = ({ layer, row }: Cell) => ({ left: layer * PITCH.x, top: row * PITCH.y });
  const extent = (of: (cell: Cell) => number) => cells.reduce((most, cell) => Math.max(most, of(cell) + 1), 0);
  const size = { width: extent(({ layer }) => layer) * PITCH.x, height: extent(({ row }) => row) * PITCH.y };

  function edge(from: number, to: number) {
    const [source, sink] = [corner(cells[from] as Cell), corner(cells[to] as Cell)];
    const [x1, y1, y2] = [source.left + NODE.width, source.top + NODE.height / 2, sink.top + NODE.height / 2];
    const bend = (x: number, from: number, to: number) => `C${x - 8},${from} ${x - 12},${to} ${x},${to}`;
    if (sink.left - source.left === PITCH.x) return `M${x1},${y1} ${bend(sink.left, y1, y2)}`;
    // A longer edge runs between two rows, so that it does not seem to pass through a node.
    const between = source.top + (NODE.height + PITCH.y) / 2;
    return `M${x1},${y1} ${bend(source.left + PITCH.x, y1, between)} H${sink.left - 20} ${bend(sink.left, between, y2)}`;
  }

  return (
    <div className="flow">
      <p className="aside">Each element: ● is never undef or poison, ○ may be. A dashed node can create poison.</p>
      <section aria-label="Data-flow graph" style={size}>
        <svg {...size} aria-hidden="true">
          <path d={nodes.flatMap(({ inputs }, to) => inputs.map((from) => edge(from, to))).join("")} />
        </svg>
        {nodes.map((node, index) => (
          <button
            key={node.instruction}
            type="button"
            className={node.canCreatePoison ? "creates-poison" : undefined}
            title={node.value ? `${node.text}\n= ${node.value}` : node.text}
            aria-pressed={state.instructions.includes(node.instruction)}
            style={{ ...NODE, ...corner(cells[index] as Cell) }}
            onClick={() => show({ instructions: [node.instruction], register: node.result })}
          >
            <b>{node.opcode}</b>
            <Result node={node} />
          </button>
        ))}
      </section>
    </div>
  );
}

function Result({ node: { result, guaranteed, value } }: { node: FlowNode }) {
  return (
    <span>
      {result} {value ? <mark>{value}</mark> : guaranteed.map((isSafe) => (isSafe ? "●" : "○")).join("")}
    </span>
  );
}
