import { useState } from "preact/hooks";
import type { FleetVehicle } from "../../../backend/protocol/vehicles.ts";
import { send } from "../../api/requests.ts";
import { useAction } from "../use-action.ts";
import { useDesk } from "../desk.ts";
import { Arriving, Button, Card, Failed, Field, Row } from "../kit/index.ts";
import { keyOf, vehiclePath } from "./vehicles.ts";

const CLASSES = { car: "Car or van", lorry: "Lorry", bus: "Bus", taxi: "Taxi", emergency: "Emergency" };
const SIZES = [
  ["heightM", "Height, m"],
  ["widthM", "Width, m"],
  ["weightT", "Weight, t"],
] as const;

interface Props {
  /** Without it, the form adds one. */
  vehicle?: FleetVehicle;
  others?: FleetVehicle[];
  onDone: (saved?: FleetVehicle) => void;
}

export function VehicleForm({ vehicle, others = [], onDone }: Props) {
  const { operates, session } = useDesk();
  const { busy, failure, run } = useAction();
  const [isTaken, setTaken] = useState(false);
  const [kind, setKind] = useState<string>(vehicle?.class ?? "car");
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const text = (name: string) => (form.get(name) as string | null)?.trim() || undefined;
    const named = vehicle ?? { id: text("id") ?? "", fleet: text("fleet") ?? session.fleet };
    const exists = others.some((other) => keyOf(other) === keyOf(named));
    setTaken(exists);
    if (exists) return;
    const sizes = SIZES.flatMap(([name]) => (text(name) ? [[name, Number(text(name))] as const] : []));
    const body = { name: text("name"), class: text("class"), ...Object.fromEntries(sizes) };
    run("save", () => send<FleetVehicle>("PUT", vehiclePath(named), body).then(onDone));
  };

  return (
    <Arriving>
      <form onSubmit={submit}>
        <Card title={vehicle ? "Describe it" : "Add a vehicle"}>
          {!vehicle && (
            <Field
              label="Id"
              hint="As in your sheets, such as van-7"
              error={isTaken ? "There is a vehicle with this id already." : undefined}
            >
              <input name="id" required maxLength={128} pattern=".*\S.*" />
            </Field>
          )}
          {!vehicle && operates && (
            <Field label="Fleet" hint="Optional: the fleet whose key is to see it">
              <input name="fleet" maxLength={128} />
            </Field>
          )}
          <Row>
            <Field label="Plate or driver">
              <input name="name" maxLength={128} defaultValue={vehicle?.name} />
            </Field>
            <Field label="Class">
              <select name="class" value={kind} onChange={({ currentTarget }) => setKind(currentTarget.value)}>
                {Object.entries(CLASSES).map(([value, text]) => (
                  <option key={value} value={value}>
                    {text}
                  </option>
                ))}
              </select>
            </Field>
          </Row>
          <div class="thirds">
            {SIZES.map(([name, label]) => (
              <Field key={name} label={label}>
                <input name={name} type="number" min={0.1} step="any" defaultValue={vehicle?.[name]} />
              </Field>
            ))}
          </div>
          <p class="hint">Rounds that are booked or reassigned on this page keep to the roads that it may use.</p>
          {failure && <Failed failure={failure} />}
          <Row>
            <Button onClick={() => onDone()}>Back</Button>
            <Button type="submit" kind="primary" busy={Boolean(busy)}>
              {vehicle ? "Save" : "Add it"}
            </Button>
          </Row>
        </Card>
      </form>
    </Arriving>
  );
}
