// What the scheduler did to one block, and why the selected instruction stands where it does.

import "./schedule.css";
import { Toolbar } from "radix-ui";
import { useReply } from "../../backend/hooks";
import type { Placement, Relatives } from "../../backend/model";
import { usePage } from "../../state/context";
import { counted, Hint } from "../../ui/Section";
import type { TabProps } from "../inspector/tabProps";
import { Chart } from "./Chart";

export default function Schedule({ ask, moment }: TabProps) {
  const { state, step } = usePage();
  const [cursor] = state.instructions;
  // A log's step gets its decisions once it has been replayed.
  const about = [moment, cursor, step?.outcome?.decisions];
  const { answer: schedule, isFresh } = useReply(ask, about, (explorer) => explorer.schedule(moment, cursor));
  if (!schedule) return isFresh ? <Hint>This step has changed the blocks themselves.</Hint> : <div aria-busy />;
  return (
    <div className="schedule" aria-busy={!isFresh}>
      <Chart schedule={schedule} />
      {schedule.placement ? (
        <Reasons placement={schedule.placement} />
      ) : (
        <Hint>
          {cursor === undefined
            ? "Each bar is an instruction, and counts the registers that are live after it. Select one, here or in the code, for its dependences and the candidates that it beat."
            : "Lanescope's scheduler did not place this instruction."}
        </Hint>
      )}
    </div>
  );
}

function Reasons({ placement }: { placement: Placement }) {
  const { label, latency, depth, height, predecessors, successors, picked, rivals } = placement;
  return (
    <>
      <section aria-label="Dependences">
        <h3>{label}</h3>
        <p className="aside" title="The longest chain of latencies from the top of the region, and to its bottom">
          Takes {counted(latency, "cycle")}. Depth {depth}, height {height}.
        </p>
        <Instructions title="It follows" className="predecessor" relatives={predecessors} />
        <Instructions title="It precedes" className="successor" relatives={successors} />
      </section>
      <section aria-label="Pick">
        <p>
          It was picked for {picked} from there{rivals.count === 0 && ", as the only candidate"}.
        </p>
        <Instructions title="It beat" className="rival" relatives={rivals} />
      </section>
    </>
  );
}

function Instructions({ title, className, relatives }: { title: string; className: string; relatives: Relatives }) {
  const { show } = usePage();
  const { listed, count } = relatives;
  if (count === 0) return null;
  return (
    <>
      <h4 className={className}>{title}</h4>
      <Toolbar.Root orientation="vertical" aria-label={title}>
        {listed.map(({ instruction, label, reason }) => (
          <Toolbar.Button key={`${instruction} ${reason}`} onClick={() => show({ instructions: [instruction] })}>
            <code>{label}</code>: <span className="aside">{reason}</span>
          </Toolbar.Button>
        ))}
      </Toolbar.Root>
      {count > listed.length && <p className="aside">And {count - listed.length} more.</p>}
    </>
  );
}
