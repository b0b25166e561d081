import { useState } from "preact/hooks";
import type { Zone } from "../../../../backend/protocol/catalog.ts";
import type { Occupancy } from "../../../../backend/protocol/occupancy.ts";
import type { TripPage } from "../../../../backend/protocol/trips.ts";
import { withQuery } from "../../../api/requests.ts";
import { useAnswer } from "../../../api/use-answer.ts";
import type { Network } from "../../../map/network.ts";
import { useDesk, type Selection } from "../../desk.ts";
import { Answered, Badge, List, ListRow } from "../../kit/index.ts";
import { examplesFor, type Example, type Setting } from "./examples.ts";

/** The selected road, or else the busiest; on an empty map, the one with the most segments. */
function settingOf(network: Network, { segments }: Occupancy, { road: selected }: Selection): Setting {
  const counts = network.countsOf(segments);
  const countOn = (own: number[]) => own.reduce((sum, segment) => sum + counts[segment], 0);
  const roads = [...network.roads].map(([name, own]) => ({ name, own, count: countOn(own) }));
  roads.sort((a, b) => b.count - a.count || b.own.length - a.own.length);
  const road = roads.find(({ name }) => name === selected) ?? roads.at(0);
  const busiest = (road?.own ?? [...counts.keys()]).reduce((best, one) => (counts[one] > counts[best] ? one : best));
  const centre = network.lineOf(busiest)[0];
  return {
    place: road
      ? { column: "road", name: road.name, centre }
      : { column: "segment", name: network.ids[busiest], centre },
    many: Math.max(1, road?.count ?? counts[busiest]),
  };
}

export function ExampleList({ zones, onChoose }: { zones: Zone[]; onChoose: (example: Example) => void }) {
  const { network, selection, clock } = useDesk();
  // Asked once, so that the examples do not change under the pointer.
  const [now] = useState(clock.now);
  const occupancy = useAnswer<Occupancy>(withQuery("/v1/occupancy", { at: now }));
  const trips = useAnswer<TripPage>(
    withQuery("/v1/trips", { from: now, to: now + 600_000, detail: "summary", limit: 50 }),
  );
  const lasting = trips.answer?.trips.toSorted((a, b) => b.arriveAt.localeCompare(a.arriveAt));
  const trip = selection.trip ?? (lasting?.find(({ departAt }) => Date.parse(departAt) <= now) ?? lasting?.at(0))?.id;

  return (
    <Answered fetched={trips.answer || trips.failure ? occupancy : {}} loading="Looking for a busy road…">
      {(answer) => (
        <div class="query-library">
          <List label="Examples">
            {examplesFor({ ...settingOf(network, answer, selection), trip, zone: zones.at(0)?.name }).map((example) => (
              <ListRow
                key={example.title}
                title={example.title}
                detail={example.about}
                value={example.alert && <Badge tone="warning">Alert</Badge>}
                onClick={() => onChoose(example)}
              />
            ))}
          </List>
        </div>
      )}
    </Answered>
  );
}
