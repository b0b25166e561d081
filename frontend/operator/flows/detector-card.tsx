import type { Deleted, Detector, Readings } from "../../../backend/protocol/detectors.ts";
import { send, withQuery } from "../../api/requests.ts";
import { useAction } from "../use-action.ts";
import { useDesk } from "../desk.ts";
import { Answered, Badge, Button, Card, Failed, GuardedButton, Notice, Row } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { bound, counted, DAY_MS, figure, roadTitle } from "../wording.ts";
import { FlowTable } from "./flow-table.tsx";
import { usePeriod } from "./period.ts";
import { SegmentFlow } from "./segment-flow.tsx";
import { STATUSES } from "./wording.ts";

const LATEST = 8;

function Latest({ readings }: Readings) {
  const { time } = useDesk();
  if (readings.length === 0) return <p class="hint">It has none in the 24 hours before this time.</p>;
  return (
    <FlowTable label="Latest readings" headings={["Interval", "Vehicles", "km/h"]}>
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
    </FlowTable>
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
    `${roadTitle(road)}, ${bound(bearing)}`,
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
