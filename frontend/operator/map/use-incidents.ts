import { useEffect, useMemo, useState } from "preact/hooks";
import type { Incident, IncidentPage } from "../../../backend/protocol/incidents.ts";
import { get, withQuery } from "../../api/requests.ts";
import type { Marker } from "../../map/overlay.ts";
import { EFFECTS } from "../act/wording.ts";
import { useDesk, type Overlay } from "../desk.ts";
import { HOUR_MS, roadTitle } from "../wording.ts";

const PAGE = 1000;

async function fetchAll(query: Record<string, number | undefined>): Promise<Incident[]> {
  const all: Incident[] = [];
  for (let after: string | undefined; ;) {
    const { incidents, cursor } = await get<IncidentPage>(withQuery("/v1/incidents", { ...query, after, limit: PAGE }));
    all.push(...incidents);
    if (incidents.length < PAGE) return all;
    after = cursor;
  }
}

function middleOf({ geometry: { coordinates } }: Incident): Marker["position"] {
  const line = coordinates[coordinates.length >> 1];
  const [before, after] = [line[(line.length - 1) >> 1], line[line.length >> 1]];
  return Math.abs(before[0] - after[0]) > 180 ? before : [(before[0] + after[0]) / 2, (before[1] + after[1]) / 2];
}

/** The incidents in force at the chosen time, and hollow, those still to begin within the window. */
export function useIncidents(wanted: boolean, stamp: unknown): Overlay | undefined {
  const { at, moment, knownAt, difference, dataset, connected, time, select } = useDesk();
  const [incidents, setIncidents] = useState<Incident[]>([]);
  const shown = wanted && dataset === undefined && stamp !== undefined;
  const query = {
    from: Math.floor(moment.from / HOUR_MS) * HOUR_MS,
    to: (Math.floor(moment.to / HOUR_MS) + 1) * HOUR_MS,
    knownAt: difference ? undefined : knownAt,
  };

  useEffect(() => {
    if (!shown || !connected) return;
    let current = true;
    // A failure needs no words of its own: the page says when the connection is lost, and this runs again on its return.
    fetchAll(query).then(
      (all) => current && setIncidents(all),
      () => undefined,
    );
    return () => void (current = false);
  }, [shown, connected, stamp, ...Object.values(query)]);

  const drawn = incidents
    .filter(
      ({ start, end, segments }) =>
        shown && segments.length > 0 && Date.parse(start) <= moment.to && (end === null || Date.parse(end) > at),
    )
    .map((incident) => ({ incident, planned: Date.parse(incident.start) > at }));

  return useMemo(() => {
    if (drawn.length === 0) return undefined;
    const colourOf = ({ effect }: Incident) => (effect === "closed" ? "danger" : "warning");
    return {
      segments: drawn.map(({ incident }) => ({ ids: incident.segments, colour: colourOf(incident), dashed: true })),
      markers: drawn.map(({ incident, planned }) => ({
        position: middleOf(incident),
        text: incident.effect === "closed" ? "✕" : "!",
        title: `${EFFECTS[incident.effect]}${planned ? ` from ${time.minute(Date.parse(incident.start))}` : ""}: ${roadTitle(incident.roads[0])}`,
        colour: colourOf(incident),
        square: true,
        hollow: planned,
        onClick: () => select({ incident: incident.id }),
      })),
    };
  }, [JSON.stringify(drawn.map(({ incident, planned }) => [incident.id, incident.revision, planned]))]);
}
