import { useEffect } from "preact/hooks";
import { useDesk } from "../desk.ts";
import { Button, Check, IconButton, RoadField, Row, Switch, useRoadNames } from "../kit/index.ts";
import { segmentsOf, type Place } from "./draft.ts";
import { useMapQuestion } from "./use-map-question.ts";
import { extentOf, roadsOf } from "./wording.ts";

interface Props {
  draft: Place;
  change: (changes: Partial<Place>) => void;
  prompt?: string;
}

export function PlaceFields({ draft, change, prompt = "Click the side of the road that the incident is on." }: Props) {
  const { network, focus, toast } = useDesk();
  const { button, put, withdraw } = useMapQuestion();
  const { fitting, named } = useRoadNames(draft.road);
  const ids = segmentsOf(draft, network);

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
  const settleRoad = () => named && named !== draft.road && typeRoad(named);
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
        <RoadField value={draft.road} fitting={fitting} onChange={typeRoad} onBlur={settleRoad} />
      )}
      <div class="place" ref={button}>
        <p role="status">
          {ids.length > 0 ? (
            <>
              <b>{roadsOf(network.indexesOf(ids).map((segment) => network.names[segment]))}</b>
              <small>{extentOf(ids, network)}</small>
            </>
          ) : (
            <small>{draft.by === "road" && draft.road.trim() ? "No road has that name" : "No place yet"}</small>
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
