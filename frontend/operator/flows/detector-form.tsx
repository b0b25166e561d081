import { useEffect, useState } from "preact/hooks";
import type { Detector } from "../../../backend/protocol/detectors.ts";
import { post } from "../../api/requests.ts";
import { useAction } from "../use-action.ts";
import { useDesk, useOverlay } from "../desk.ts";
import { Button, Card, Check, Failed, Field, NumberField, Row } from "../kit/index.ts";
import { bound } from "../wording.ts";

interface Props {
  /** The one to change. Without it, a new one is registered. */
  given?: Detector;
  taken: string[];
  onDone: (id?: string) => void;
}

export function DetectorForm({ given, taken, onDone }: Props) {
  const { ask, network } = useDesk();
  const { busy, failure, run } = useAction();
  const [position, setPosition] = useState(given?.position);
  const [checkOnly, setCheckOnly] = useState(given?.checkOnly ?? false);
  const [typed, setTyped] = useState({
    id: given?.id ?? "",
    name: given?.name ?? "",
    bearing: String(given?.bearing ?? ""),
    lane: given?.lane ?? "",
    exitBearing: String(given?.exitBearing ?? ""),
  });
  const type = (changes: Partial<typeof typed>) => setTyped((last) => ({ ...last, ...changes }));
  const input = (field: keyof typeof typed) => ({
    value: typed[field],
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) => type({ [field]: currentTarget.value }),
  });
  useOverlay(() => position && { markers: [{ position, text: "D", level: 2 }] }, [position]);
  useEffect(() => () => ask.cancel(), []);

  async function pick() {
    const picked = await ask.point("Click the road where the detector is, on its side of the road");
    if (!picked) return;
    setPosition(picked.position);
    if (picked.segment !== undefined) type({ bearing: String(Math.round(network.headingOf(picked.segment))) });
  }
  const id = typed.id.trim();
  const clashes = !given && taken.includes(id);
  function submit(event: SubmitEvent) {
    event.preventDefault();
    const [name, lane] = [typed.name.trim() || undefined, typed.lane.trim() || undefined];
    const exitBearing = typed.exitBearing === "" ? undefined : Number(typed.exitBearing);
    const body = { id, name, position, bearing: Number(typed.bearing), lane, exitBearing, checkOnly };
    run("save", () => post("/v1/detectors", body).then(() => onDone(id)));
  }

  return (
    <form onSubmit={submit}>
      <Card title={given ? `Edit ${given.id}` : "New detector"} label="Detector form" onClose={() => onDone(given?.id)}>
        {!given && (
          <Field label="Id" hint="As its readings give it" error={clashes ? "Another detector has this id" : undefined}>
            <input required maxLength={128} {...input("id")} />
          </Field>
        )}
        <Field label="Name (optional)">
          <input maxLength={200} {...input("name")} />
        </Field>
        <Button icon="pin" onClick={() => void pick()}>
          {position ? `${position[1].toFixed(5)}, ${position[0].toFixed(5)}: move it` : "Place it on the map"}
        </Button>
        <Row>
          <NumberField
            label={`Bearing in degrees${Number(typed.bearing) >= 0 && typed.bearing ? ` (${bound(Number(typed.bearing))})` : ""}`}
            value={typed.bearing}
            min={0}
            max={360}
            step="any"
            onChange={(bearing) => type({ bearing })}
          />
          <Button
            disabled={!typed.bearing}
            onClick={() => type({ bearing: String((Number(typed.bearing) + 180) % 360) })}
          >
            Reverse
          </Button>
        </Row>
        <Field label="Lane (optional)" hint="If it counts only one. A road's lanes are added up.">
          <input maxLength={40} {...input("lane")} />
        </Field>
        <Field label="Exit bearing (optional)" hint="If it counts only those who leave the next junction this way.">
          <input type="number" min={0} max={360} step="any" {...input("exitBearing")} />
        </Field>
        <Check label="Only check the model against it" checked={checkOnly} onChange={setCheckOnly} />
        {failure && <Failed failure={failure} />}
        <Button type="submit" kind="primary" busy={Boolean(busy)} disabled={!position || clashes}>
          Save
        </Button>
      </Card>
    </form>
  );
}
