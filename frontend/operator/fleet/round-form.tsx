import { useState } from "preact/hooks";
import type { FleetVehicle } from "../../../backend/protocol/vehicles.ts";
import { post, tripPath } from "../../api/requests.ts";
import { useAction } from "../use-action.ts";
import { useDesk, useOverlay } from "../desk.ts";
import { Arriving, Button, Card, Check, Failed, Row, TimeField } from "../kit/index.ts";
import { PlaceSearch, type Spot } from "./place-search.tsx";
import { draftOf, newStop, stopsToBook } from "./round-draft.ts";
import { StopFields, type StopDraft } from "./stop-fields.tsx";
import { vehiclePath, type Round } from "./vehicles.ts";

interface Props {
  vehicle: FleetVehicle;
  /** The one to change. Without it, the form books one. */
  round?: Round;
  /** The vehicle's last, from whose end the next is likely to leave. */
  last?: Round;
  onDone: () => void;
}

export function RoundForm({ vehicle, round, last, onDone }: Props) {
  const { clock, time, toast } = useDesk();
  const { busy, failure, run } = useAction();
  const [start, setStart] = useState<Spot | undefined>(
    last
      ? { position: last.destination, name: last.lastStop?.name }
      : vehicle.position && { position: vehicle.position },
  );
  const booked = round && Date.parse(round.departAt);
  const freeAt = last && Date.parse(last.arriveAt) > clock.now ? Date.parse(last.arriveAt) + 60_000 : undefined;
  const [departAt, setDepartAt] = useState(booked ?? freeAt);
  const [stops, setStops] = useState(() =>
    (round?.legs ?? []).filter(({ state }) => state === "ahead" || state === "at").map((leg) => draftOf(leg, time)),
  );
  const [returns, setReturns] = useState(false);
  // The same for a second try, so that a booking whose answer was lost is not made twice.
  const [id] = useState(() => `${[...vehicle.id].slice(0, 50).join("")}-${Date.now().toString(36)}`);
  const behind = round?.legs.filter(({ state }) => state === "done" || state === "skipped").length ?? 0;

  useOverlay(
    () => ({
      markers: [
        ...stops.map(({ position, name }, at) => ({
          position,
          text: `${behind + at + 1}`,
          title: name,
          square: true,
          level: 40,
        })),
        ...(start && !round ? [{ position: start.position, title: "Start", colour: "good", level: 70 }] : []),
      ],
    }),
    [start, stops.map(({ key }) => key).join()],
  );
  const change = (stop: StopDraft, changes: Partial<StopDraft>) =>
    setStops(stops.map((other) => (other === stop ? { ...stop, ...changes } : other)));
  // A round that ends where it began is to go on doing so.
  const isHome = (stop?: StopDraft) => stop?.booked && round && String(stop.position) === String(round.start);
  const add = (spot: Spot) =>
    setStops((all) =>
      isHome(all.at(-1)) ? [...all.slice(0, -1), newStop(spot), ...all.slice(-1)] : [...all, newStop(spot)],
    );
  const swapping = (first: number) =>
    first >= 0 && first < stops.length - 1
      ? () => setStops([...stops.slice(0, first), stops[first + 1], stops[first], ...stops.slice(first + 2)])
      : undefined;

  async function save() {
    const home = returns && start ? [newStop({ ...start, name: start.name ?? "Back at the start" })] : [];
    const fields = stopsToBook([...stops, ...home], departAt ?? clock.now, time);
    if (round) {
      const moved = departAt !== booked && { departAt: departAt ?? clock.now };
      await post(tripPath(round.id, "/reports"), { kind: "replan", ...fields, ...moved });
    } else await post(vehiclePath(vehicle, "/trips"), { id, start: start?.position, departAt, ...fields });
    toast(round ? "The round is changed." : "The round is booked.");
    onDone();
  }
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    run("save", save);
  };

  return (
    <Arriving>
      <form onSubmit={submit}>
        <Card
          title={round ? "Change the stops" : "Book a round"}
          subtitle={behind > 0 && "Those behind it stay as they are"}
        >
          {!round && !start && <PlaceSearch label="Start" onChoose={setStart} />}
          {!round && start && (
            <p class="starting">
              <span>
                From <b>{start.name ?? (last ? "the end of its last round" : "the marked place")}</b>
              </span>
              <Button onClick={() => setStart(undefined)}>Elsewhere</Button>
            </p>
          )}
          {(!round || round.status === "planned") && (
            <TimeField label="Leaves" hint="Empty: now" value={departAt} onChange={setDepartAt} />
          )}
          {stops.map((stop, index) => (
            <StopFields
              key={stop.key}
              stop={stop}
              number={behind + index + 1}
              isEnd={!returns && index === stops.length - 1}
              onChange={(changes) => change(stop, changes)}
              onUp={swapping(index - 1)}
              onDown={swapping(index)}
              onRemove={() => setStops(stops.filter((other) => other !== stop))}
            />
          ))}
          <PlaceSearch label="Add a stop" onChoose={add} />
          {!round && <Check label="End back at the start" checked={returns} onChange={setReturns} />}
          {failure && <Failed failure={failure} />}
          <Row>
            <Button onClick={onDone}>Back</Button>
            <Button
              type="submit"
              kind="primary"
              busy={Boolean(busy)}
              disabled={stops.length === 0 || !(round ?? start)}
            >
              {round ? "Save and tell the driver" : "Book it"}
            </Button>
          </Row>
        </Card>
      </form>
    </Arriving>
  );
}
