import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { roadLabel } from "../../../../backend/protocol/road-label.ts";
import type { Comparison } from "../../../../backend/protocol/saved-what-ifs.ts";
import { useDesk } from "../../desk.ts";
import { Button, Card, Failed, List, ListRow, Loading, Notice, Switch } from "../../kit/index.ts";
import { figure } from "../../wording.ts";
import { Jams } from "../jams.tsx";
import { Arriving } from "../parts.tsx";
import { useAction } from "../use-action.ts";
import { momentOf, seconds, signed, tripTime } from "../wording.ts";
import { run } from "./parts.ts";

export const LETTERS = ["A", "B", "C", "D"];
const ROADS_SHOWN = 10;

interface LineProps {
  values: (number | null)[];
  write: (value: number) => string;
  children: ComponentChildren;
}

/** The least is marked, since in every line less is better. */
function Line({ values, write, children }: LineProps) {
  const texts = values.map((value) => (value === null ? "–" : write(value)));
  const least = new Set(texts).size > 1 && texts[values.indexOf(Math.min(...values.map((value) => value ?? Infinity)))];
  return (
    <tr>
      <th scope="row">{children}</th>
      {texts.map((text, column) => (
        <td key={column}>{text === least ? <b class="tone-accent">{text}</b> : text}</td>
      ))}
    </tr>
  );
}

function Table({ heading, count, children }: { heading: string; count: number; children: ComponentChildren }) {
  return (
    <table class="comparison side-by-side" aria-label={heading}>
      <thead>
        <tr>
          {[heading, ...LETTERS.slice(0, count)].map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

function Figures({ comparison: { whatIfs, roads } }: { comparison: Comparison }) {
  const { network, focus, time } = useDesk();
  const [letter, setLetter] = useState(LETTERS[0]);
  const { jams } = whatIfs[LETTERS.indexOf(letter)];
  const each = (read: (whatIf: Comparison["whatIfs"][number]) => number | null) => whatIfs.map(read);
  const gain = (value: number) => signed(value, seconds);

  return (
    <>
      <Table heading="Whole map" count={whatIfs.length}>
        <Line values={each(({ totals: { delayVehicleS: lost } }) => lost.after - lost.before)} write={gain}>
          Time lost
        </Line>
        {whatIfs.some(({ summary }) => summary.extraTrips > 0) && (
          <>
            <Line values={each(({ summary }) => summary.extraMeanS)} write={tripTime}>
              Extra trip takes
            </Line>
            <Line
              values={each(({ summary }) => Date.parse(summary.extraLastArriveAt ?? "") || null)}
              write={(at) => time.minute(at)}
            >
              Last one arrives
            </Line>
          </>
        )}
        {whatIfs.some(({ summary }) => summary.trips > 0) && (
          <>
            <Line values={each(({ summary }) => summary.laterS)} write={gain}>
              Booked trips later
            </Line>
            <Line values={each(({ summary }) => summary.rerouted)} write={figure}>
              Rerouted
            </Line>
          </>
        )}
        <Line values={each(({ summary }) => summary.blocked + summary.refusedTrips)} write={figure}>
          With no way
        </Line>
      </Table>
      {roads.length > 0 && (
        <Table heading="Time lost on" count={whatIfs.length}>
          {roads.slice(0, ROADS_SHOWN).map(({ name, addedVehicleS }) => (
            <Line key={name} values={addedVehicleS} write={gain}>
              <button
                type="button"
                title={roadLabel(name)}
                onClick={() => network.roads.has(name) && focus(network.boxOf(network.roads.get(name) ?? []))}
              >
                {roadLabel(name)}
              </button>
            </Line>
          ))}
        </Table>
      )}
      <Switch
        label="Whose jams"
        options={Object.fromEntries(LETTERS.slice(0, whatIfs.length).map((one) => [one, `Jams of ${one}`]))}
        value={letter}
        onChange={setLetter}
      />
      <Jams jams={jams} title={`What-if ${letter}`} />
    </>
  );
}

export function SideBySide({ ids, open }: { ids: string[]; open: (id: string) => void }) {
  const { clock, time } = useDesk();
  const [comparison, setComparison] = useState<Comparison>();
  const action = useAction();
  const compare = (rerun: boolean) =>
    action.run("compare", () => run<Comparison>("/v1/what-if/comparison", { ids, rerun }).then(setComparison));
  useEffect(() => compare(false), []);

  return (
    <Arriving>
      <Card title="Side by side" label="Comparison" subtitle="Each against the roads as they were when it ran">
        {action.failure && <Failed failure={action.failure} />}
        {comparison ? (
          <>
            <List label="What-ifs compared">
              {comparison.whatIfs.map(({ id, name, at }, index) => (
                <ListRow
                  key={id}
                  lead={LETTERS[index]}
                  title={name}
                  detail={`Run at ${momentOf(at, clock.now, time)}`}
                  onClick={() => open(id)}
                />
              ))}
            </List>
            {!comparison.sameStart && (
              <Notice tone="warning">
                They ran on different traffic, which may account for some of the difference.
              </Notice>
            )}
            <Button icon="flask" busy={Boolean(action.busy)} onClick={() => compare(true)}>
              {action.busy ? "Running…" : "Run all again on the present"}
            </Button>
            <Figures comparison={comparison} />
          </>
        ) : (
          !action.failure && <Loading />
        )}
      </Card>
    </Arriving>
  );
}
