/** From requests to corrections. Pure. */
import { MOST_OPENED } from "../../../routing/graph/edits.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { SETTINGS, type CorrectionEdit, type CorrectionRequest, type Settings } from "../../protocol/corrections.ts";
import { Problem } from "../../protocol/problem.ts";
import { digestOf } from "../../trips/declare.ts";
import type { Atlas } from "../atlas.ts";
import { segmentsAt } from "../incidents/place.ts";
import { reversed, type Correction, type Shape } from "./correction.ts";
import { directionsNeededBy, oneWaysAgainst } from "./openings.ts";

/** A correction is one note, and so are the directions that it needs, which may be twice as long. */
export const MOST = { segments: 1000, positions: 7000 };
const PLACE_FIELDS = ["segments", "road", "geometry", "heading", "bothDirections"] as const;

export interface Setting {
  atlas: Atlas;
  knownAt: number;
  position: number;
}

type Placed = Pick<Correction, "shapes" | "bansTurn">;

const shapeOf = (segment: SegmentIndex, roads: RoadGraph): Shape => ({
  id: roads.idOf(segment),
  name: roads.nameOf(segment),
  line: roads.lineOf(segment),
});

function turnOf(turn: { from: string; to: string }, roads: RoadGraph): Placed {
  const [from, to] = (["from", "to"] as const).map((end) => {
    const segment = roads.indexOf(turn[end]);
    if (segment === undefined)
      throw new Problem("not-found", `bannedTurn.${end}: the map has no segment "${turn[end]}"`);
    return segment;
  });
  if (!roads.adjoins(from, to)) {
    const ways = roads.leavingEndOf(from).map((segment) => `"${roads.idOf(segment)}"`);
    const hint = ways.length > 0 ? `; these do: ${ways.join(", ")}` : "";
    throw new Problem("invalid-request", `bannedTurn.to: does not begin where "${turn.from}" ends${hint}`);
  }
  return { shapes: [shapeOf(from, roads), shapeOf(to, roads)], bansTurn: true };
}

/** Undefined if the request does not say where. */
function placeOf(request: CorrectionEdit, atlas: Atlas): Placed | undefined {
  const { roads } = atlas;
  const field = PLACE_FIELDS.find((name) => request[name] !== undefined);
  if (request.bannedTurn) {
    if (field) throw new Problem("invalid-request", `${field}: does not go with bannedTurn, which says where it is`);
    return turnOf(request.bannedTurn, roads);
  }
  if (!field) return undefined;
  if (!(request.segments ?? request.road ?? request.geometry))
    throw new Problem("invalid-request", `${field}: needs segments, road or geometry beside it`);
  // A name or a line means the directions that can be driven.
  const segments = segmentsAt(request, atlas).filter((segment) => request.segments ?? !roads.isBarred(segment));
  if (segments.length === 0)
    throw new Problem("off-map", `${field}: runs against a road that a correction has made one-way; reverse it`);
  const shapes = segments.map((segment) => shapeOf(segment, roads));
  const positions = shapes.reduce((sum, { line }) => sum + line.length, 0);
  if (shapes.length <= MOST.segments && positions <= MOST.positions) return { shapes };
  const size = `${shapes.length} segments with ${positions} positions`;
  throw new Problem("too-large", `${field}: covers ${size}; the limits are ${MOST.segments} and ${MOST.positions}`);
}

function checked(correction: Correction, roads: RoadGraph): Correction {
  const { shapes, bansTurn, direction } = correction;
  const set = SETTINGS.find((name) => correction[name] !== undefined);
  if (bansTurn && set)
    throw new Problem("invalid-request", `${set}: does not go with bannedTurn; make a second correction`);
  if (!bansTurn && !set)
    throw new Problem("invalid-request", `body: must set one of ${SETTINGS.join(", ")} and bannedTurn`);
  if (direction === undefined) return correction;

  const ids = new Set(shapes.map(({ id }) => id));
  for (const shape of shapes) {
    const [segment, other] = [shape, reversed(shape)].map(({ id }) => roads.indexOf(id));
    if (direction !== "one-way" && segment !== undefined && other !== undefined && roads.oppositeOf(segment) !== other)
      throw new Problem(
        "invalid-request",
        `direction: "${shape.id}" is half of a loop, and its other direction would have the other half's id`,
      );
    if (
      direction !== "two-way" &&
      other !== undefined &&
      roads.oppositeOf(other) === segment &&
      ids.has(roads.idOf(other))
    ) {
      const advice = "give the segments of one, or a line drawn along it";
      throw new Problem("invalid-request", `direction: the place has both directions of "${shape.id}"; ${advice}`);
    }
  }
  return correction;
}

export function correctionOf(request: CorrectionRequest, { atlas, knownAt, position }: Setting): Correction {
  const place = placeOf(request, atlas);
  if (!place)
    throw new Problem("invalid-request", "segments: is required, unless road, geometry or bannedTurn says where");
  const declaration = digestOf(request);
  const { id = declaration, description, lanes, kmh, capacityVph, greenShare, direction } = request;
  const settings: Settings = { lanes, kmh, capacityVph, greenShare, direction };
  return checked({ id, revision: 1, knownAt, position, description, ...settings, ...place, declaration }, atlas.roads);
}

/** The correction itself if the edit changes nothing. */
export function edited(
  correction: Correction,
  edit: CorrectionEdit,
  { atlas, knownAt, position }: Setting,
): Correction {
  const { shapes, bansTurn } = placeOf(edit, atlas) ?? correction;
  const fields = [...SETTINGS, "description"] as const;
  const values = fields.map(
    (name) => [name, edit[name] === undefined ? correction[name] : (edit[name] ?? undefined)] as const,
  );
  const isSame =
    values.every(([name, value]) => value === correction[name]) &&
    digestOf([shapes, bansTurn]) === digestOf([correction.shapes, correction.bansTurn]);
  if (isSame) return correction;
  const revised = { ...correction, ...Object.fromEntries(values), shapes, bansTurn };
  return checked({ ...revised, revision: correction.revision + 1, knownAt, position }, atlas.roads);
}

/** The opened directions once a correction has those that it needs. @throws Problem */
export function openedFor(correction: Correction, opened: readonly SegmentIndex[], roads: RoadGraph): SegmentIndex[] {
  const all = [...new Set([...opened, ...oneWaysAgainst(directionsNeededBy(correction), roads)])];
  if (all.length <= MOST_OPENED) return all;
  throw new Problem(
    "too-large",
    `direction: would make ${all.length} one-way segments that have ever been opened; the limit is ${MOST_OPENED}`,
  );
}
