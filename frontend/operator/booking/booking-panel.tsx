import { useEffect, useRef } from "preact/hooks";
import { useDesk, useOverlay } from "../desk.ts";
import { Button, Empty } from "../kit/index.ts";
import "./booking.css";
import { promptOf, TripCard } from "./trip-card.tsx";
import { useBooking } from "./use-booking.ts";

export function BookingPanel() {
  const { socket, moment, clock, time, ask, refresh } = useDesk();
  const booking = useBooking(socket, { ...moment, now: clock.now });
  const { picking, waiting, trip, earlier } = booking;
  const latest = useRef(booking);
  latest.current = booking;

  useEffect(() => {
    if (!picking || waiting) return;
    let open = true;
    void ask.point(promptOf(booking)).then((pick) => {
      if (!open) return;
      open = false;
      if (pick) latest.current.pick(pick.position);
      else latest.current.stopPicking();
    });
    return () => {
      if (open) ask.cancel();
      open = false;
    };
  }, [picking, waiting]);
  useEffect(() => trip && refresh(), [trip?.id, trip?.revision]);

  const start = trip?.start ?? booking.start;
  useOverlay(
    () => ({
      lines: [
        ...(earlier
          ? [{ positions: earlier.geometry.coordinates, widthPx: 3, dashed: true, className: "route-released" }]
          : []),
        ...(trip ? [{ positions: trip.geometry.coordinates, className: "route" }] : []),
      ],
      markers: [
        ...(start ? [{ position: start, text: "A" }] : []),
        ...(trip ? [{ position: trip.destination, text: "B" }] : []),
      ],
    }),
    [start, trip, earlier],
  );

  if (picking || trip) return <TripCard booking={booking} time={time} />;
  return (
    <Empty
      icon="route"
      title="Put a vehicle on the road"
      action={
        <Button kind="primary" icon="plus" onClick={booking.begin}>
          New trip
        </Button>
      }
    >
      Pick a start and a destination on the map. Then send the driver elsewhere, and see the counts corrected.
    </Empty>
  );
}
