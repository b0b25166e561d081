import type { Deleted, Detector, Readings } from "../../../backend/protocol/detectors.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { send, withQuery } from "../../api/requests.ts";
import { GuardedButton } from "../act/parts.tsx";
import { useAction } from "../act/use-action.ts";
import { useDesk } from "../desk.ts";
import { Answered, Badge, Button, Card, Failed, Notice, Row } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { bound, counted, DAY_MS, figure } from "../wording.ts";
import { usePeriod } from "./period.ts";
import { SegmentFlow } from "./segment-flow.tsx";
import { STATUSES } from "./wording.ts";

const LATEST = 8;

function Latest({ readings }: Readings) {
  const { time } = useDesk();
  if (readings.length === 0) return <p class="hint">It has none in the 24 hours before this time.</p>;
  return (
    <table class="flow-table" aria-label="Latest readings">
      <thead>
        <tr>
          <th scope="col">Interval</th>
          <th scope="col">Vehicles</th>
          <th scope="col">km/h</th>
        </tr>
      </thead>
      <tbody>
        {readings
          .slice(-LATEST)
          .reverse()
          .map(({ start, end, count, kmh, fault }) => (
            <tr key={start}>
              <td>
                {time.minute(Date.parse(start))}–{time.minute(Date.parse(end))}{" "}
                {fault && <Badge tone="danger">{STATUSES[fault].name}</Badge>}
              </td>
              <td>{figure(count)}</td>
              <td>{kmh === null ? "–" : Math.round(kmh)}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}

export function DetectorCard({
  detector,
  onEdit,
  onClose,
}: {
  detector: Detector;
  onEdit: () => void;
  onClose: () => void;
}) {
  const { id, name, road, bearing, lane, exitSegment, checkOnly, segment, status, cause, distanceM } = detector;
  const { toast, at } = useDesk();
  const { period } = usePeriod();
  const { busy, failure, run } = useAction();
  const path = `/v1/detectors/${encodeURIComponent(id)}`;
  const to = Math.ceil(at / 60_000) * 60_000;
  const day = { from: to - DAY_MS, to };
  const fetched = useFigures<Readings>(`${path}/readings`, day, { changes: busy === "forget" });
  const facts = [
    name,
    `${roadLabel(road) || "Unnamed road"}, ${bound(bearing)}`,
    lane && `lane ${lane}`,
    exitSegment && "counts one turn",
    checkOnly && "only checks the model",
    distanceM !== null && distanceM > 10 && `${distanceM} m from the road`,
  ];
  const forget = async () => {
    const { deleted } = await send<Deleted>("DELETE", withQuery(`${path}/readings`, day));
    toast(`${counted(deleted, "reading")} deleted.`);
  };

  return (
    <>
      <Card
        title={id}
        subtitle={facts.filter(Boolean).join(" · ")}
        label="Chosen detector"
        actions={<Badge tone={STATUSES[status].tone}>{STATUSES[status].name}</Badge>}
        onClose={onClose}
      >
        {cause && <Notice tone="warning">{cause}</Notice>}
        {segment && <SegmentFlow {...{ segment, period }} />}
      </Card>
      <Card title="Latest readings">
        <Answered fetched={fetched}>{(answer) => <Latest {...answer} />}</Answered>
        {failure && <Failed failure={failure} />}
        <Row>
          <Button icon="edit" onClick={onEdit}>
            Edit
          </Button>
          {Boolean(fetched.answer?.readings.length) && (
            <GuardedButton
              label="Delete readings"
              sure="Yes, these 24 hours"
              busy={busy === "forget"}
              onClick={() => run("forget", forget)}
            />
          )}
          <GuardedButton
            label="Delete detector"
            sure="Yes, with its readings"
            busy={busy === "delete"}
            onClick={() => run("delete", () => send("DELETE", path).then(onClose))}
          />
        </Row>
      </Card>
    </>
  );
}
