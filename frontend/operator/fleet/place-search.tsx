import { useEffect, useRef, useState } from "preact/hooks";
import type { Places } from "../../../backend/protocol/places.ts";
import type { Position } from "../../../backend/protocol/values.ts";
import { get, withQuery } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { Failed, Field, Icon, IconButton, List, ListRow } from "../kit/index.ts";
import { usePlaces } from "../use-places.ts";

const MOST_MATCHES = 5;

export interface Spot {
  position: Position;
  radiusM?: number;
  name?: string;
}

/** Finds a place by its name or address, or by a click on the map. */
export function PlaceSearch({ label, onChoose }: { label: string; onChoose: (spot: Spot) => void }) {
  const { ask } = useDesk();
  const [typed, setTyped] = useState("");
  useEffect(() => () => ask.cancel(), []);
  const { places, searching, failure } = usePlaces(typed.trim());
  const found = useRef<HTMLDivElement>(null);
  useEffect(() => void found.current?.scrollIntoView({ block: "nearest" }), [places.length]);

  const choose = ({ position, radiusM, name }: Spot) => {
    setTyped("");
    onChoose({ position, radiusM, name });
  };
  async function pick() {
    const { position } = (await ask.point(`${label}: click the place`)) ?? {};
    if (!position) return;
    // It is a place all the same if it has no name.
    const nearest = await get<Places>(withQuery("/v1/places", { at: position.join() })).catch(() => undefined);
    choose({ position, name: nearest?.places.at(0)?.name });
  }
  const press = (event: KeyboardEvent) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (places.length > 0) choose(places[0]);
  };

  return (
    <>
      <div class="row">
        <Field label={label}>
          <input
            type="search"
            placeholder="A street, an address or a place"
            autocomplete="off"
            maxLength={200}
            value={typed}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
            onKeyDown={press}
          />
        </Field>
        <IconButton icon="pin" label={`${label} on the map`} onClick={() => void pick()} />
      </div>
      {failure && <Failed failure={failure} />}
      {typed.trim() && !failure && places.length === 0 && (
        <p class="hint" role="status">
          {searching ? "Searching…" : "Nothing on this map is called that."}
        </p>
      )}
      {places.length > 0 && (
        <div ref={found}>
          <List label="Places found">
            {places.slice(0, MOST_MATCHES).map((place, index) => (
              <ListRow
                key={index}
                lead={<Icon name="pin" />}
                title={place.name}
                detail={place.detail}
                onClick={() => choose(place)}
              />
            ))}
          </List>
        </div>
      )}
    </>
  );
}
