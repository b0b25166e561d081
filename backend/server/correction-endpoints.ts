import {
  Correction as View,
  CorrectionEdit,
  CorrectionList,
  CorrectionRequest,
  CorrectionsQuery,
} from "../protocol/corrections.ts";
import { writeTime } from "../protocol/values.ts";
import type { Correction } from "../traffic/corrections/correction.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";
import { roundPosition } from "./trip-view.ts";

export function correctionEndpoints({ atlas, corrections }: Traffic): Endpoint[] {
  const [all, one] = ["/v1/corrections", "/v1/corrections/:id"];

  function view(correction: Correction): View {
    const { id, revision, knownAt, description, lanes, kmh, capacityVph, greenShare, direction } = correction;
    const { fit, segments, unmapped } = corrections.placementOf(correction);
    const shapes = [
      ...segments.map((segment) => ({
        id: atlas.idOf(segment),
        name: atlas.nameOf(segment),
        line: atlas.lineOf(segment),
      })),
      ...unmapped,
    ];
    return {
      ...{ id, revision, knownAt: writeTime(knownAt), description, lanes, kmh, capacityVph, greenShare, direction },
      bannedTurn: correction.bansTurn && { from: shapes[0].id, to: shapes[1].id },
      fit,
      segments: segments.map((segment) => atlas.idOf(segment)),
      unmapped: unmapped.length > 0 ? unmapped.map((shape) => shape.id) : undefined,
      roads: [...new Set(shapes.map(({ name }) => name).filter(Boolean))],
      geometry: { type: "MultiLineString", coordinates: shapes.map(({ line }) => line.map(roundPosition)) },
    };
  }

  return [
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Set a road's lanes, speed, capacity, green share or direction, or ban a turn",
        body: CorrectionRequest,
        answer: View,
        creates: true,
      },
      async ({ body }) => {
        const { correction, created } = await corrections.make(body);
        return created
          ? new Created(`${all}/${encodeURIComponent(correction.id)}`, view(correction))
          : view(correction);
      },
    ),
    endpoint(
      {
        method: "get",
        path: all,
        summary: "List the corrections to the map",
        query: CorrectionsQuery,
        answer: CorrectionList,
      },
      ({ query: { fit, ...topic } }) => {
        const wanted = atlas.segmentsOf(topic);
        const isWanted = (segment: number) => wanted?.has(segment) || wanted?.has(atlas.oppositeOf(segment) ?? -1);
        const listed = corrections.list().filter((correction) => {
          const placement = corrections.placementOf(correction);
          return (!fit || placement.fit === fit) && (!wanted || placement.segments.some(isWanted));
        });
        return { corrections: listed.map(view) };
      },
    ),
    endpoint({ method: "get", path: one, summary: "A correction", answer: View }, ({ id }) =>
      view(corrections.get(id)),
    ),
    endpoint(
      { method: "patch", path: one, summary: "Change a correction", body: CorrectionEdit, answer: View },
      async ({ id, body }) => view(await corrections.change(id, body)),
    ),
    endpoint({ method: "delete", path: one, summary: "Withdraw a correction", answer: View }, async ({ id }) =>
      view(await corrections.withdraw(id)),
    ),
  ];
}
