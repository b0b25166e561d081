import { Corridor, CorridorChange, CorridorQuery, CorridorRequest, Corridors } from "../protocol/corridors.ts";
import { DeletedCorridor, Diagram, DiagramQuery, TravelTimes } from "../protocol/corridors.ts";
import { StepsQuery } from "../protocol/insight.ts";
import type { CorridorDesk, LaidCorridor } from "../traffic/corridors/desk.ts";
import { diagramOf } from "../traffic/corridors/diagram.ts";
import { travelTimes } from "../traffic/corridors/travel-times.ts";
import { rounded, Steps } from "../traffic/insight/steps.ts";
import type { Look } from "../traffic/insight/viewpoint.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";
import { roundPosition } from "./trip-view.ts";

export function corridorEndpoints({ lookout }: Traffic, desk: CorridorDesk, look: Look): Endpoint[] {
  const shown = ({ id, name, points, legs, layout }: LaidCorridor): Corridor => ({
    id,
    name,
    points,
    lengthM: Math.round(layout.lengthM),
    freeFlowS: rounded(layout.freeFlowMs(lookout.forecast) / 1000, 1),
    unmappedM: Math.round(layout.unmappedM),
    segments: legs.map(({ id, name, lengthM }, leg) => ({
      id,
      name,
      fromM: Math.round(layout.offsetsM[leg]),
      toM: Math.round(layout.offsetsM[leg + 1]),
      freeFlowKmh: rounded((lengthM * 3600) / (layout.freeFlowMsOf(leg) || 1), 1),
    })),
    geometry: {
      type: "LineString",
      coordinates: legs.flatMap(({ line }, leg) => line.slice(leg > 0 ? 1 : 0)).map(roundPosition),
    },
  });
  const [all, one] = ["/v1/corridors", "/v1/corridors/:id"];

  return [
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Save a corridor through two or more points",
        query: CorridorQuery,
        body: CorridorRequest,
        answer: Corridor,
        creates: true,
      },
      async ({ query, body }) => {
        if (query.dryRun) return shown(desk.propose(body));
        const corridor = await desk.add(body);
        return new Created(`${all}/${corridor.id}`, shown(corridor));
      },
    ),
    endpoint({ method: "get", path: all, summary: "List corridors", answer: Corridors }, async () => ({
      corridors: (await desk.list()).map(shown),
    })),
    endpoint({ method: "get", path: one, summary: "A corridor", answer: Corridor }, ({ id }) =>
      desk.find(id).then(shown),
    ),
    endpoint(
      { method: "patch", path: one, summary: "Rename a corridor", body: CorridorChange, answer: Corridor },
      ({ id, body }) => desk.rename(id, body.name).then(shown),
    ),
    endpoint({ method: "delete", path: one, summary: "Delete a corridor", answer: DeletedCorridor }, ({ id }) =>
      desk.remove(id).then(() => ({ deleted: true as const })),
    ),
    endpoint(
      {
        method: "get",
        path: `${one}/travel-times`,
        summary: "A corridor's travel time over time, against free flow",
        query: StepsQuery,
        answer: TravelTimes,
      },
      async ({ id, query, caller: { leastCount } }) => {
        const { layout } = await desk.find(id);
        return look({ about: `travel times of ${id}`, ...query, leastCount }, (view) =>
          travelTimes(layout, Steps.asked(query, view), view),
        );
      },
    ),
    endpoint(
      {
        method: "get",
        path: `${one}/diagram`,
        summary: "A corridor's speeds by distance and time, and trajectories",
        query: DiagramQuery,
        answer: Diagram,
      },
      async ({ id, query }) => {
        const { layout } = await desk.find(id);
        return look({ about: `diagram of ${id}`, ...query }, (view) =>
          diagramOf(layout, Steps.asked(query, view), query.trajectories, view),
        );
      },
    ),
  ];
}
