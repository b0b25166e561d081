import { useEffect, useId, useMemo } from "preact/hooks";
import { useDesk } from "../desk.ts";
import { Button, Check, Field, IconButton, Row, Switch } from "../kit/index.ts";
import { plain } from "../wording.ts";
import { segmentsOf, type Place } from "./draft.ts";
import { useMapQuestion } from "./use-map-question.ts";
import { extentOf, roadsOf } from "./wording.ts";

const MOST_SUGGESTED = 12;

interface Props {
  draft: Place;
  change: (changes: Partial<Place>) => void;
  prompt?: string;
}

export function PlaceFields({ draft, change, prompt = "Click the side of the road that the incident is on." }: Props) {
  const { network, focus, toast } = useDesk();
  const { button, put, withdraw } = useMapQuestion();
  const listId = useId();
  const names = useMemo(() => [...network.roads.keys()].map((name) => ({ name, key: plain(name) })), [network]);
  const ids = segmentsOf(draft, network);
  const sought = plain(draft.road.trim());

  const pickSegments = () =>
    put(
      (ask) => ask.segments(prompt, draft.segments),
      (segments) => change({ segments }),
    );
  const pickRoad = () =>
    put(
      (ask) => ask.point("Click the road."),
      ({ segment = -1 }) =>
        network.names[segment] ? change({ road: network.names[segment] }) : toast("No named road is there.", "warning"),
    );
  const typeRoad = (road: string) => {
    change({ road });
    const segments = network.roads.get(road);
    if (segments) focus(network.boxOf(segments));
  };
  const settleRoad = () => {
    const match = !network.roads.has(draft.road) && names.find(({ key }) => key === sought);
    if (match) typeRoad(match.name);
  };
  useEffect(() => void (draft.by === "segments" && ids.length === 0 && pickSegments()), []);

  return (
    <>
      <Switch
        label="Where"
        options={{ segments: "Segments", road: "A whole road" }}
        value={draft.by}
        onChange={(by) => {
          withdraw();
          change({ by, road: draft.road || (network.names[network.indexesOf(ids)[0]] ?? "") });
        }}
      />
      {draft.by === "road" && (
        <Field label="Road">
          <input
            list={listId}
            autocomplete="off"
            value={draft.road}
            onInput={({ currentTarget }) => typeRoad(currentTarget.value)}
            onBlur={settleRoad}
          />
          <datalist id={listId}>
            {names
              .filter(({ key }) => sought && key.includes(sought))
              .slice(0, MOST_SUGGESTED)
              .map(({ name }) => (
                <option key={name} value={name} />
              ))}
          </datalist>
        </Field>
      )}
      <div class="place" ref={button}>
        <p role="status">
          {ids.length > 0 ? (
            <>
              <b>{roadsOf(network.indexesOf(ids).map((segment) => network.names[segment]))}</b>
              <small>{extentOf(ids, network)}</small>
            </>
          ) : (
            <small>{draft.by === "road" && sought ? "No road has that name" : "No place yet"}</small>
          )}
        </p>
        <Row>
          <Button icon="pin" aria-label="Pick on the map" onClick={draft.by === "road" ? pickRoad : pickSegments}>
            Pick
          </Button>
          {ids.length > 0 && (
            <IconButton icon="target" label="Show the place" onClick={() => focus(network.boxOfIds(ids))} />
          )}
        </Row>
      </div>
      {draft.by === "segments" && (
        <Check
          label="Both directions"
          checked={draft.bothDirections}
          onChange={(bothDirections) => change({ bothDirections })}
        />
      )}
    </>
  );
}
