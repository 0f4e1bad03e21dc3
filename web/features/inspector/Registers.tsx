// The register file: who holds each register at the cursor, and against time. It fills in as an allocator works.

import "./registers.css";
import { useReply } from "../../backend/hooks";
import type { Occupancy, RegisterTrack } from "../../backend/model";
import { usePage } from "../../state/context";
import { Hint } from "../../ui/Section";
import { colourOf } from "../lanes/colour";
import type { TabProps } from "./tabProps";

export function Registers({ ask, moment }: TabProps) {
  const { state, show } = usePage();
  const [cursor] = state.instructions;
  const { answer: chart, isFresh } = useReply(ask, [moment, cursor], (explorer) => explorer.occupancy(moment, cursor));
  if (!chart) return <div aria-busy />;
  if (chart.banks.length === 0) return <Hint>The function uses no register that can be allocated.</Hint>;
  const { queue, queueLength, banks, start, end } = chart;

  return (
    <div className="registers" aria-busy={!isFresh}>
      {queueLength > 0 && (
        <section aria-label="Queue">
          Next in the queue:{" "}
          {queue.map((register) => (
            <button key={register} type="button" className="tag" onClick={() => show({ register })}>
              {register}
            </button>
          ))}
          {queueLength > queue.length && ` and ${queueLength - queue.length} more`}
        </section>
      )}
      <table aria-label="Register file">
        {banks.map((bank) => (
          <tbody key={bank.class}>
            <tr className="bank">
              <th scope="col">
                {bank.class} ({bank.available})
              </th>
              {chart.cursor === undefined ? <td /> : <th scope="col">at the cursor</th>}
              <th scope="col">
                from {start}B to {end}B
              </th>
            </tr>
            {bank.tracks.map((track) => (
              <RegisterTrackRow key={track.register} track={track} chart={chart} />
            ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}

function RegisterTrackRow({
  track: { register, stays },
  chart: { start, end, cursor },
}: {
  track: RegisterTrack;
  chart: Occupancy;
}) {
  const { state, show } = usePage();
  const percent = (length: number) => `${(100 * length) / (end - start)}%`;
  const holder = stays.find((stay) => cursor !== undefined && stay.start <= cursor && cursor < stay.end)?.holder;
  return (
    <tr>
      <th scope="row">{register}</th>
      <td>{cursor !== undefined && (holder === register ? "live" : (holder ?? "free"))}</td>
      <td className="timeline">
        {stays.map((stay) => (
          <button
            key={`${stay.holder} ${stay.start}`}
            type="button"
            tabIndex={-1}
            title={stay.holder === register ? `${register} is named by the code` : stay.holder}
            aria-pressed={stay.holder === state.register}
            data-colour={colourOf(stay)}
            style={{ left: percent(stay.start - start), width: percent(stay.end - stay.start) }}
            onClick={() => show({ register: stay.holder })}
          >
            {stay.holder}
          </button>
        ))}
        {cursor !== undefined && <span className="cursor" style={{ left: percent(cursor - start) }} />}
      </td>
    </tr>
  );
}
