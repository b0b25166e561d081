import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { roadLabel } from "../../../../backend/protocol/road-label.ts";
import type { Comparison as Answer } from "../../../../backend/protocol/saved-what-ifs.ts";
import { postPatiently } from "../../../api/requests.ts";
import { useDesk } from "../../desk.ts";
import { Arriving, Button, Card, Comparison, Failed, List, ListRow, Loading, Notice, Switch } from "../../kit/index.ts";
import { momentOf } from "../../local-time.ts";
import { figure, seconds, signed, tripTime } from "../../wording.ts";
import { Jams } from "../jams.tsx";
import { useAction } from "../../use-action.ts";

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

function Figures({ comparison: { whatIfs, roads } }: { comparison: Answer }) {
  const { network, focus, time } = useDesk();
  const [letter, setLetter] = useState(LETTERS[0]);
  const letters = LETTERS.slice(0, whatIfs.length);
  const { jams } = whatIfs[LETTERS.indexOf(letter)];
  const each = (read: (whatIf: Answer["whatIfs"][number]) => number | null) => whatIfs.map(read);
  const gain = (value: number) => signed(value, seconds);

  return (
    <>
      <Comparison label="Whole map" columns={["Whole map", ...letters]} peers>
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
      </Comparison>
      {roads.length > 0 && (
        <Comparison label="Time lost on" columns={["Time lost on", ...letters]} peers>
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
        </Comparison>
      )}
      <Switch
        label="Whose jams"
        options={Object.fromEntries(letters.map((one) => [one, `Jams of ${one}`]))}
        value={letter}
        onChange={setLetter}
      />
      <Jams jams={jams} title={`What-if ${letter}`} />
    </>
  );
}

export function SideBySide({ ids, open }: { ids: string[]; open: (id: string) => void }) {
  const { clock, time } = useDesk();
  const [comparison, setComparison] = useState<Answer>();
  const action = useAction();
  const compare = (rerun: boolean) =>
    action.run("compare", () => postPatiently<Answer>("/v1/what-if/comparison", { ids, rerun }).then(setComparison));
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
