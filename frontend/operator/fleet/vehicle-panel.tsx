import { useEffect, useState } from "preact/hooks";
import type { FleetVehicle, Shift } from "../../../backend/protocol/vehicles.ts";
import type { Trip } from "../../../backend/protocol/trips.ts";
import { tripPath } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk, useOverlay } from "../desk.ts";
import { Answered, Badge, Button, Card, Empty, IconButton, Row } from "../kit/index.ts";
import { counted, DAY_MS } from "../wording.ts";
import { Equipment, Pairing } from "./equipment.tsx";
import { RoundCard } from "./round-card.tsx";
import { RoundForm } from "./round-form.tsx";
import { VehicleForm } from "./vehicle-form.tsx";
import { contactOf, STATES, stopName, titleOf, vehiclePath, type Round } from "./vehicles.ts";

/** All that can have been booked. */
const AHEAD_DAYS = 31;

/** Draws a round, and brings it into view when it is first shown. */
function RoundOnMap({ round: { id, revision, legs }, withStops }: { round: Round; withStops: boolean }) {
  const { network, focus } = useDesk();
  const { answer } = useAnswer<Trip>(tripPath(id), { version: revision });
  const line = answer?.id === id ? answer.geometry.coordinates : undefined;
  useOverlay(
    () => ({
      lines: line && [{ positions: line, widthPx: 4 }],
      markers: (withStops ? legs : []).map((leg, index) => {
        const isBehind = leg.state === "done" || leg.state === "skipped";
        const colour = isBehind ? "neutral" : leg.lateS > 0 ? "danger" : "accent";
        const title = stopName(leg, index);
        return {
          position: leg.position,
          text: `${index + 1}`,
          title,
          colour,
          square: true,
          level: 40,
          hollow: isBehind,
        };
      }),
    }),
    [line, withStops, legs.map(({ state, lateS, position }) => [state, lateS > 0, position]).join()],
  );
  useEffect(() => line && focus(network.boxAround(line)), [line && id]);
  return null;
}

/** The stop by which the vehicle was chosen. */
export interface Sought {
  trip: string;
  leg: number;
}

interface Props {
  vehicle: FleetVehicle;
  sought?: Sought;
  vehicles: FleetVehicle[];
  onClose: () => void;
}

export function VehiclePanel({ vehicle, sought, vehicles, onClose }: Props) {
  const { clock, version, network, focus } = useDesk();
  const [task, setTask] = useState<"book" | "pair" | "describe" | Round>();
  const [drawnId, setDrawnId] = useState<string>();
  const to = (Math.floor(clock.now / DAY_MS) + AHEAD_DAYS) * DAY_MS;
  const fetched = useAnswer<Shift>(vehiclePath(vehicle, "/shift", { to }), { version });
  const rounds = fetched.answer?.trips ?? [];
  const drawn = [drawnId, sought?.trip, vehicle.trip]
    .map((id) => rounds.find((round) => round.id === id))
    .find(Boolean);
  const { state, stopsLeft, position } = vehicle;
  const back = () => setTask(undefined);
  useEffect(() => void (!vehicle.trip && position && focus(network.boxAround([position]))), []);

  return (
    <section class="panel vehicle-panel" aria-label={`Vehicle ${vehicle.id}`}>
      <header>
        <h2>{titleOf(vehicle)}</h2>
        <IconButton icon="edit" label="Describe the vehicle" onClick={() => setTask("describe")} />
        <IconButton icon="close" label="Close the vehicle" onClick={onClose} />
      </header>
      {drawn && task !== "book" && <RoundOnMap round={drawn} withStops={typeof task !== "object"} />}
      <div key={Boolean(task)} class="panel-body" tabIndex={0}>
        {task === "book" || typeof task === "object" ? (
          <RoundForm vehicle={vehicle} round={task === "book" ? undefined : task} last={rounds.at(-1)} onDone={back} />
        ) : task === "describe" ? (
          <VehicleForm vehicle={vehicle} onDone={back} />
        ) : task === "pair" ? (
          <Pairing vehicle={vehicle} onDone={back} />
        ) : (
          <>
            <Card>
              <p class="hint">
                <Badge tone={STATES[state].tone}>{STATES[state].name}</Badge> {counted(stopsLeft, "stop")} left ·{" "}
                {contactOf(vehicle, clock.now)}
              </p>
              <Row>
                <Button kind="primary" icon="plus" onClick={() => setTask("book")}>
                  Book a round
                </Button>
                <Button icon="link" onClick={() => setTask("pair")}>
                  Pair a phone
                </Button>
              </Row>
            </Card>
            <Answered fetched={fetched}>
              {() =>
                rounds.map((round) => (
                  <RoundCard
                    key={round.id}
                    {...{ round, vehicle, vehicles }}
                    soughtLeg={sought?.trip === round.id ? sought.leg : undefined}
                    onShow={round === drawn ? undefined : () => setDrawnId(round.id)}
                    onChange={() => setTask(round)}
                  />
                ))
              }
            </Answered>
            {fetched.answer && rounds.length === 0 && (
              <Card>
                <Empty icon="route" title="Nothing is booked from today on" />
              </Card>
            )}
            <Equipment vehicle={vehicle} onErased={onClose} />
          </>
        )}
      </div>
    </section>
  );
}
