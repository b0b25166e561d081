import { useEffect, useRef, useState } from "preact/hooks";
import type { Leg } from "../../../backend/protocol/rounds.ts";
import type { FleetVehicle } from "../../../backend/protocol/vehicles.ts";
import { post, tripPath } from "../../api/requests.ts";
import { momentOf } from "../local-time.ts";
import { useAction } from "../use-action.ts";
import { useDesk } from "../desk.ts";
import { Badge, Button, Card, Failed, Field, GuardedButton, IconButton, Notice, Row } from "../kit/index.ts";
import { distance } from "../wording.ts";
import { lateness, particularsOf, STATES, stopName, titleOf, type Round } from "./vehicles.ts";

const ARRIVALS = {
  reported: "The driver or the tracker has said so",
  presumed: "Its time has come, and nobody has said so",
  expected: "As the traffic is forecast",
};

function StopRow({ leg, index, isSought }: { leg: Leg; index: number; isSought: boolean }) {
  const { time } = useDesk();
  const row = useRef<HTMLTableRowElement>(null);
  useEffect(() => void (isSought && row.current?.scrollIntoView({ block: "center" })), [isSought]);
  const at = (text: string) => time.minute(Date.parse(text));
  const { notBefore, dueBy, state, arrival, lateS } = leg;
  const window = [notBefore && `from ${at(notBefore)}`, dueBy && `due by ${at(dueBy)}`].filter(Boolean).join(", ");
  const isMissed = state === "skipped" && arrival !== "reported";
  return (
    <tr ref={row} class={state} aria-current={isSought || undefined}>
      <td>{index + 1}</td>
      <th scope="row">
        {stopName(leg, index)}
        <small>{particularsOf(leg)}</small>
        <small>
          {window} {lateS > 0 && <Badge tone="danger">{lateness(lateS)}</Badge>}
        </small>
      </th>
      <td>{at(leg.plannedArriveAt)}</td>
      <td title={isMissed ? undefined : ARRIVALS[arrival]}>
        {!isMissed && <b>{at(leg.arriveAt)}</b>}
        <small class={state === "skipped" ? "tone-warning" : arrival}>{state === "skipped" ? state : arrival}</small>
      </td>
    </tr>
  );
}

interface Props {
  round: Round;
  vehicle: FleetVehicle;
  vehicles: FleetVehicle[];
  soughtLeg?: number;
  /** Missing while it is the one on the map. */
  onShow?: () => void;
  onChange: () => void;
}

export function RoundCard({ round, vehicle, vehicles, soughtLeg, onShow, onChange }: Props) {
  const { clock, time, toast } = useDesk();
  const { busy, failure, run } = useAction();
  const [reassigning, setReassigning] = useState(false);
  const { id, legs, status, departAt, arriveAt } = round;
  // A trip stays its fleet's.
  const others = vehicles.filter((other) => other.fleet === vehicle.fleet && other.id !== vehicle.id);
  const report = (body: object, done: string) => post(tripPath(id, "/reports"), body).then(() => toast(done));
  const reassign = (event: SubmitEvent) => {
    event.preventDefault();
    const chosen = new FormData(event.target as HTMLFormElement).get("vehicle");
    const taker = others.find((other) => other.id === chosen);
    if (!taker) return;
    const { heightM, widthM, weightT } = taker;
    const traits = { id: taker.id, class: taker.class, heightM, widthM, weightT };
    // A round that is under way goes on from where its new vehicle is, if a tracker says where that is.
    const position = status !== "planned" && taker.positionBy === "tracker" ? taker.position : undefined;
    run("reassign", () => report({ kind: "replan", vehicle: traits, position }, `The round is ${taker.id}’s now.`));
  };

  return (
    <Card
      title={`${momentOf(departAt, clock.now, time)} – ${time.minute(Date.parse(arriveAt))}`}
      subtitle={`${distance(round.distanceM)} · ${id}`}
      label={`Round ${id}`}
      actions={
        <>
          {status === "arrived" && <Badge tone="good">Over</Badge>}
          {onShow && <IconButton icon="target" label="Show it on the map" onClick={onShow} />}
        </>
      }
    >
      {round.blockedBy && <Notice tone="warning">A closure is in its way, and there is no better way round.</Notice>}
      <table class="stops">
        <thead>
          <tr>
            <th scope="col">#</th>
            <th scope="col">Stop</th>
            <th scope="col">Planned</th>
            <th scope="col">Arrival</th>
          </tr>
        </thead>
        <tbody>
          {legs.map((leg, index) => (
            <StopRow key={index} isSought={index === soughtLeg} {...{ leg, index }} />
          ))}
        </tbody>
      </table>
      {failure && <Failed failure={failure} />}
      {status === "arrived" ? null : reassigning ? (
        <form class="row" onSubmit={reassign}>
          <Field label="Give it to">
            <select name="vehicle" required>
              <option value="">Choose a vehicle</option>
              {others.map((other) => (
                <option key={other.id} value={other.id}>
                  {titleOf(other)} ({STATES[other.state].name.toLowerCase()})
                </option>
              ))}
            </select>
          </Field>
          <Button onClick={() => setReassigning(false)}>Back</Button>
          <Button type="submit" kind="primary" busy={busy === "reassign"}>
            Reassign
          </Button>
        </form>
      ) : (
        <Row>
          {legs.length === round.via.length + 1 && <Button onClick={onChange}>Change stops</Button>}
          {others.length > 0 && <Button onClick={() => setReassigning(true)}>Reassign</Button>}
          <GuardedButton
            label="Cancel"
            sure="Yes, cancel it"
            busy={busy === "cancel"}
            onClick={() => run("cancel", () => report({ kind: "cancelled" }, "The round is cancelled."))}
          />
        </Row>
      )}
    </Card>
  );
}
