import { useEffect, useRef, useState } from "preact/hooks";
import type { Zone } from "../../../../backend/protocol/catalog.ts";
import type { Position } from "../../../../backend/protocol/values.ts";
import { post, send } from "../../../api/requests.ts";
import { useDesk, useOverlay } from "../../desk.ts";
import { Button, Empty, Failed, Field, Icon, IconButton, List, ListRow, Row } from "../../kit/index.ts";
import { showQuery } from "../console-address.ts";
import { boxOfPlaces, partsOf } from "../places.ts";
import { quoteText } from "../query-text.ts";
import { useWrite } from "../use-write.ts";
import { DeleteButton } from "./delete-button.tsx";

export function useZonesOnMap(zones: Zone[]): void {
  useOverlay(() => {
    const parts = zones.map(({ geometry }) => partsOf(geometry));
    return {
      polygons: parts.flatMap(({ rings }) => rings.map((ring) => ({ ring, colour: "good" }))),
      lines: parts.flatMap(({ lines }) => lines.map((positions) => ({ positions, colour: "good", widthPx: 2 }))),
      markers: zones.map(({ name }, index) => ({ position: parts[index].rings[0][0], title: name, colour: "good" })),
    };
  }, [zones]);
}

function NameForm({ ring, zones, onClose }: { ring: Position[]; zones: Zone[]; onClose: () => void }) {
  const { toast } = useDesk();
  const [typed, setTyped] = useState("");
  const { busy, failure, write } = useWrite();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);
  useOverlay(() => ({ polygons: [{ ring }] }), [ring]);
  const name = typed.trim();
  const taken = zones.some((zone) => zone.name === name);
  const save = async () => {
    await post("/v1/zones", { name, geometry: { type: "Polygon", coordinates: [ring] } });
    toast(`Saved the zone “${name}”`);
    onClose();
  };

  return (
    <form
      class="query-library"
      onSubmit={(event) => {
        event.preventDefault();
        write(save);
      }}
    >
      <Field label="Name of the zone" hint={taken ? "A zone has this name already, and would be replaced." : undefined}>
        <input ref={field} required maxLength={128} onInput={({ currentTarget }) => setTyped(currentTarget.value)} />
      </Field>
      {failure && <Failed failure={failure} />}
      <Row>
        <Button kind="primary" type="submit" busy={busy}>
          {taken ? "Replace the zone" : "Save the zone"}
        </Button>
        <Button onClick={onClose}>Discard</Button>
      </Row>
    </form>
  );
}

const vehiclesIn = (zone: string) =>
  `SELECT v.trip, v.position\nFROM vehicles v, zones z\nWHERE z.name = ${quoteText(zone)}\n  AND ST_Within(v.position, z.geometry)`;

export function Zones({ zones }: { zones: Zone[] }) {
  const { ask, network, focus } = useDesk();
  const [ring, setRing] = useState<Position[]>();
  const drawing = useRef(false);
  const { failure, write } = useWrite();
  useEffect(() => () => void (drawing.current && ask.cancel()), []);
  const draw = async () => {
    if (drawing.current) return;
    drawing.current = true;
    setRing(await ask.polygon("Click the corners of the zone"));
    drawing.current = false;
  };
  const drawButton = (
    <Button kind={zones.length === 0 ? "primary" : "plain"} icon="polygon" onClick={() => void draw()}>
      Draw a zone
    </Button>
  );

  if (ring) return <NameForm ring={ring} zones={zones} onClose={() => setRing(undefined)} />;
  if (zones.length === 0) {
    return (
      <Empty icon="polygon" title="No zones yet" action={drawButton}>
        A zone is a named area of the map. Queries read them from <code>zones</code>.
      </Empty>
    );
  }
  return (
    <div class="query-library">
      <div>{drawButton}</div>
      {failure && <Failed failure={failure} />}
      <List label="Zones">
        {zones.map(({ name, geometry }) => (
          <ListRow
            key={name}
            lead={<Icon name="polygon" />}
            title={name}
            onClick={() => focus(boxOfPlaces([{ shapes: [geometry], segments: [] }], network))}
            actions={
              <>
                <IconButton
                  icon="play"
                  label={`Ask who is in ${name}`}
                  onClick={() => showQuery(vehiclesIn(name), { view: "map" })}
                />
                <DeleteButton
                  name={name}
                  onDelete={() => write(() => send("DELETE", `/v1/zones/${encodeURIComponent(name)}`))}
                />
              </>
            }
          />
        ))}
      </List>
    </div>
  );
}
