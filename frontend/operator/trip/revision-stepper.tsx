import { useEffect } from "preact/hooks";
import type { TripRevision } from "../../../backend/protocol/insight.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { useDesk, useOverlay, useUrlState, type Overlay } from "../desk.ts";
import { Button, Card, CertaintyBadge, Icon, IconButton, List, ListRow, Stat, Stats } from "../kit/index.ts";
import { distance } from "../wording.ts";
import { isGivenUp, reasonOf, routeChange, shift } from "./change-wording.ts";

function overlayOf(shown: TripRevision, before: TripRevision | undefined): Overlay {
  const line = shown.geometry.coordinates;
  const moved = before && shown.change && shown.change.left.length > 0;
  return {
    dims: true,
    lines: [
      ...(moved
        ? [{ positions: before.geometry.coordinates, colour: "danger", dashed: true, className: "before" }]
        : []),
      { positions: line, className: "revision" },
    ],
    markers: [
      { position: line[0], text: "A", title: "Start", colour: "neutral" },
      { position: shown.destination, text: "B", title: "Destination", colour: "neutral" },
      ...(before ? [{ position: shown.position, title: reasonOf(shown.reason).name, colour: "warning" }] : []),
    ],
    legend: {
      title: "Trip",
      entries: [
        { colour: "accent", label: `Revision ${shown.revision}` },
        ...(moved ? [{ colour: "danger", label: "Given up" }] : []),
      ],
    },
  };
}

/** One revision at a time, against the one before. Unless another is chosen, it is the last that was known. */
export function RevisionStepper({ revisions }: { revisions: TripRevision[] }) {
  const { time, knownAt = Infinity, network, focus, setAt, setReplay, clock } = useDesk();
  // The id is in the value, so that a revision chosen for one trip is not taken for the next one's.
  const [chosen, setChosen] = useUrlState("trip-revision");
  const keyOf = ({ id, revision }: TripRevision) => `${revision}:${id}`;
  const shown =
    revisions.find((one) => keyOf(one) === chosen) ??
    revisions.findLast((one) => Date.parse(one.knownAt) <= knownAt) ??
    revisions[0];
  const { revision, reason, change } = shown;
  const choose = (number: number) => revisions[number - 1] && setChosen(keyOf(revisions[number - 1]), { step: false });

  useOverlay(() => overlayOf(shown, revisions[revision - 2]), [revision]);
  useEffect(() => focus(network.boxAround(revisions.flatMap(({ geometry }) => geometry.coordinates))), []);

  const [madeAt, arriveAt] = [Date.parse(shown.knownAt), Date.parse(shown.arriveAt)];
  const driftS = Math.round((arriveAt - Date.parse(revisions[0].arriveAt)) / 1000);
  const isLatest = revision === revisions.length;
  const certainty =
    !isLatest || arriveAt > clock.now ? "forecast" : arriveAt < clock.finalUntil ? "final" : "provisional";

  return (
    <>
      <Card
        title={`Revision ${revision} of ${revisions.length}`}
        subtitle={`${reasonOf(reason).name} at ${time.second(madeAt)}${change && shown.road ? `, on ${roadLabel(shown.road)}` : ""}`}
        actions={<CertaintyBadge certainty={certainty} />}
      >
        {revisions.length > 1 && (
          <div class="stepper">
            <IconButton
              icon="previous"
              label="Previous revision"
              aria-disabled={revision === 1}
              onClick={() => choose(revision - 1)}
            />
            <input
              type="range"
              aria-label="Revision"
              min={1}
              max={revisions.length}
              value={revision}
              onInput={({ currentTarget }) => choose(currentTarget.valueAsNumber)}
            />
            <IconButton
              icon="next"
              label="Next revision"
              aria-disabled={isLatest}
              onClick={() => choose(revision + 1)}
            />
          </div>
        )}
        <Stats>
          <Stat
            label="Leaves"
            value={time.minute(Date.parse(shown.departAt))}
            note={time.day(Date.parse(shown.departAt))}
          />
          <Stat
            label={isGivenUp(reason) ? "Ends" : "Arrives"}
            value={time.minute(arriveAt)}
            testId="revision-arrival"
            note={!change ? "As booked" : isGivenUp(reason) ? "Given up" : `${shift(driftS)} in all`}
          />
          <Stat
            label="Length"
            value={distance(shown.distanceM)}
            note={
              change?.longerM ? `${change.longerM > 0 ? "+" : "−"}${distance(Math.abs(change.longerM))}` : "Unchanged"
            }
          />
        </Stats>
        <p aria-live="polite" data-testid="revision-change">
          {change ? `${routeChange(reason, change, 4)}.` : "The plan as it was first declared."}
          {change && !isGivenUp(reason) && ` Arrival ${shift(change.laterS)}.`}
        </p>
        <Button icon="history" onClick={() => (setAt(madeAt), setReplay(madeAt))}>
          Show the map as it was believed then
        </Button>
      </Card>
      <Card title="All revisions">
        <List label="Revisions">
          {revisions.map((one) => (
            <ListRow
              key={one.revision}
              lead={
                <span class={`tone-${reasonOf(one.reason).tone}`}>
                  <Icon name={reasonOf(one.reason).icon} />
                </span>
              }
              title={reasonOf(one.reason).name}
              detail={`${time.second(Date.parse(one.knownAt))}${one.change ? ` · ${routeChange(one.reason, one.change, 1)}` : ""}`}
              value={one.change && !isGivenUp(one.reason) ? shift(one.change.laterS) : undefined}
              selected={one === shown}
              onClick={() => choose(one.revision)}
            />
          ))}
        </List>
      </Card>
    </>
  );
}
