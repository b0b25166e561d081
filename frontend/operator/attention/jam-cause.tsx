import type { Bottlenecks } from "../../../backend/protocol/forecast.ts";
import type { RoadCause, RoadFlows } from "../../../backend/protocol/insight.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { useDesk, useUrlState } from "../desk.ts";
import { Answered, Button, Row } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { counted, figure, MINUTE_MS, percent } from "../wording.ts";

export type Jam = Bottlenecks["bottlenecks"][number];

const EFFECTS: Record<string, string | undefined> = {
  closed: "A closure",
  lanes: "A lane closure",
  capacity: "A cut in capacity",
  speed: "A lowered speed limit",
};
/** Beyond this share of its capacity, a junction's own traffic is enough to make it queue. */
const LOADED = 0.75;

function reasonOf({ cause, incidents, enteringVph, capacityVph, signal, heldUpBy }: RoadCause): string {
  const [incident] = incidents;
  if (incident) {
    return `${EFFECTS[incident.effect] ?? "An incident"} is in force here${incident.description ? `: ${incident.description}` : "."}`;
  }
  if (cause === "observed") return "Drivers' reports or live speeds show a hold-up here.";
  if (cause === "typical") return "This road is usually slow at this time.";
  const exit = signal ? "its traffic signal" : "its junction";
  if (enteringVph > capacityVph) return `More vehicles come than ${exit} lets through.`;
  if (heldUpBy !== undefined) return `The queue reaches back from ${roadLabel(heldUpBy) || "the road"} ahead.`;
  if (enteringVph >= LOADED * capacityVph) return `It carries nearly all that ${exit} lets through.`;
  return `Vehicles queue at ${exit}, which over ten minutes has room for them: they come in a bunch, or the way on is blocked.`;
}

/** Why a jam forms, by the facts of its worst segment at its worst moment. */
export function JamCause({ jam }: { jam: Jam }) {
  const { knownAt, time, select, moment, setAt } = useDesk();
  const [, drawFlows] = useUrlState("road-flows");
  const { segment } = jam;
  const minuteOf = (text: string) => Math.floor(Date.parse(text) / MINUTE_MS) * MINUTE_MS;
  const at = Date.parse(jam.peakAt);
  const cause = useFigures<RoadCause>("/v1/roads/cause", { segment, at, knownAt });
  const during = { from: minuteOf(jam.start), to: minuteOf(jam.end) + MINUTE_MS };
  const flows = useFigures<RoadFlows>(
    "/v1/roads/flows",
    { segment, ...during, knownAt, leastShare: 1 },
    { everyMs: 15_000 },
  ).answer;
  const feeders = flows?.upstream.roads.filter(({ name }) => name).slice(0, 2) ?? [];

  return (
    <div class="why" data-testid="jam-why">
      <Answered fetched={cause} loading="Finding out why…">
        {(facts) => (
          <>
            <p>
              <b>Worst at {time.minute(at)}.</b> {reasonOf(facts)}
            </p>
            <div class="load">
              <i style={{ "--share": Math.min(1, facts.enteringVph / (facts.capacityVph || 1)) }} />
              <small>
                {figure(facts.enteringVph)} vehicles an hour enter; {figure(facts.capacityVph)} can leave, on{" "}
                {counted(facts.lanes, "lane")}
              </small>
            </div>
          </>
        )}
      </Answered>
      {flows && feeders.length > 0 && (
        <p>
          Of its {counted(flows.trips, "trip")},{" "}
          {feeders.map(({ name, share }) => `${percent(share)} come from ${roadLabel(name)}`).join(" and ")}.
        </p>
      )}
      <Row>
        <Button icon="road" onClick={() => (select({ segment }), drawFlows("map"))}>
          Trace its traffic
        </Button>
        {!moment.live && knownAt === undefined && <Button onClick={() => setAt(undefined)}>Back to now</Button>}
      </Row>
    </div>
  );
}
