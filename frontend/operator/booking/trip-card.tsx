import type { Policy, Status, Trip } from "../../../backend/protocol/trips.ts";
import { Button, Card, Field, Notice, Row, Stat, Stats } from "../kit/index.ts";
import type { LocalTime } from "../local-time.ts";
import { isOver, type Booking } from "./use-booking.ts";
import { counted, distance, duration } from "../wording.ts";

const POLICIES: Record<Policy, string> = {
  fastest: "Fastest",
  "free-flow": "Fastest on empty roads",
  shortest: "Shortest",
  "avoid-highways": "Avoid highways",
  cooperative: "Cooperative",
};

const STATUSES: Record<Status, string> = {
  planned: "Trip booked",
  driving: "On the way",
  stopped: "Stopped",
  arrived: "Arrived",
  cancelled: "Trip cancelled",
  lost: "Contact lost",
};

export function promptOf({ picking }: Booking): string {
  if (picking === "start") return "Pick the start on the map";
  return picking === "destination" ? "Now pick the destination" : "Pick the new destination";
}

/** What a revision gave back and took. A segment whose times moved counts as both. */
function compensation(earlier: Trip, trip: Trip): string {
  const bookings = ({ segments }: Trip) => new Set(segments.map(({ id, enterAt, exitAt }) => id + enterAt + exitAt));
  const [before, after] = [bookings(earlier), bookings(trip)];
  const released = [...before].filter((booking) => !after.has(booking)).length;
  const booked = [...after].filter((booking) => !before.has(booking)).length;
  if (released + booked === 0) return `Revision ${trip.revision} kept the same route and times.`;
  return `Revision ${trip.revision} released ${counted(released, "segment")} and booked ${booked || "none"}. The earlier route is dotted.`;
}

function TripFigures({ trip, time }: { trip: Trip; time: LocalTime }) {
  const [departAt, arriveAt] = [Date.parse(trip.departAt), Date.parse(trip.arriveAt)];
  return (
    <Stats>
      <Stat label="Arrival" value={time.minute(arriveAt)} testId="arrival" />
      <Stat label="Time" value={duration(arriveAt - departAt)} />
      <Stat label="Distance" value={distance(trip.distanceM)} testId="distance" />
    </Stats>
  );
}

export function TripCard({ booking, time }: { booking: Booking; time: LocalTime }) {
  const { trip, earlier, failure, waiting } = booking;
  const departAt = trip ? Date.parse(trip.departAt) : booking.departAt;
  const open = !trip || !isOver(trip);

  return (
    <Card
      label="Booked trip"
      title={trip ? STATUSES[trip.status] : "New trip"}
      subtitle={
        departAt === undefined
          ? "Leaves now. Move the slider ahead to leave later."
          : `Departure ${time.second(departAt)}`
      }
      onClose={booking.close}
    >
      {failure && (
        <Notice tone="danger">
          <b>{failure.title}.</b> {failure.detail}
        </Notice>
      )}
      {trip && trip.status !== "cancelled" && <TripFigures trip={trip} time={time} />}
      {trip && earlier && <Notice>{compensation(earlier, trip)}</Notice>}
      {open && (
        <Field label="Route">
          <select
            value={booking.policy}
            onChange={({ currentTarget }) => booking.choosePolicy(currentTarget.value as Policy)}
          >
            {Object.entries(POLICIES).map(([policy, label]) => (
              <option key={policy} value={policy}>
                {label}
              </option>
            ))}
          </select>
        </Field>
      )}
      {trip && open && (
        <Row>
          {booking.picking ? (
            <Button onClick={booking.stopPicking}>Keep destination</Button>
          ) : (
            <Button disabled={waiting} onClick={booking.changeDestination}>
              Change destination
            </Button>
          )}
          <Button disabled={waiting} onClick={booking.cancel}>
            Cancel trip
          </Button>
        </Row>
      )}
      {trip && trip.status !== "cancelled" && trip.steps.length > 0 && (
        <details>
          <summary>Directions · {counted(trip.steps.length, "step")}</summary>
          <ol class="steps">
            {trip.steps.map(({ text, distanceM }, index) => (
              <li key={index}>
                <span>{text}</span>
                {distanceM > 0 && <small>{distance(distanceM)}</small>}
              </li>
            ))}
          </ol>
        </details>
      )}
    </Card>
  );
}
