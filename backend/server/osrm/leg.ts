/** OSRM's leg object, with its steps and annotations. */
import type { Manoeuvre } from "../../../routing/directions/manoeuvre.ts";
import { manoeuvresOf } from "../../../routing/directions/manoeuvres.ts";
import { osrmStepOf } from "../../../routing/directions/wording.ts";
import type { Position } from "../../../routing/graph/geo.ts";
import { lengthOf } from "../../../routing/graph/measure.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { Annotation, RouteOptions } from "../../protocol/osrm.ts";
import { roadLabel } from "../../protocol/road-label.ts";
import { type Stretch } from "../../trips/stretches.ts";
import { encode, lineOf, piecesOf, osrmPosition, tenths, type Piece } from "./geometry.ts";
import type { Inquiry } from "./inquiry.ts";
import { intersectionsOf } from "./intersections.ts";

export interface Driven extends Stretch {
  pieces: Piece[];
  /** Without the turn at its end. */
  drivingMs: number;
}

export function drivenOf(graph: RoadGraph, drive: Stretch[]): Driven[] {
  return drive.map((stretch, i) => {
    const next = drive.at(i + 1);
    const turnMs = next && next.segment !== stretch.segment ? graph.turnDelayMs(stretch.segment, next.segment) : 0;
    return { ...stretch, pieces: piecesOf(graph, stretch), drivingMs: stretch.exitAt - stretch.enterAt - turnMs };
  });
}

export function totalsOf(drive: Driven[]) {
  const duration = tenths(drive.reduce((sum, { enterAt, exitAt }) => sum + exitAt - enterAt, 0) / 1000);
  return { distance: tenths(lengthOf(drive)), duration, weight: duration };
}

function annotationOf(drive: Driven[], wanted: Annotation[]) {
  const rows = drive.flatMap(({ pieces, fromM, toM, drivingMs }) => {
    const speed = drivingMs > 0 ? ((toM - fromM) * 1000) / drivingMs : 0;
    return pieces.map((piece) => ({ ...piece, speed, durationS: speed && piece.distanceM / speed }));
  });
  // Finer than the totals, so that thousands of them still add up.
  const thousandths = (value: number) => Math.round(value * 1000) / 1000;
  const columns = {
    distance: rows.map(({ distanceM }) => thousandths(distanceM)),
    duration: rows.map(({ durationS }) => thousandths(durationS)),
    speed: rows.map(({ speed }) => tenths(speed)),
    nodes: [rows[0].nodes[0], ...rows.map(({ nodes }) => nodes[1])],
    datasources: rows.map(() => 0),
  };
  return {
    ...Object.fromEntries(wanted.map((name) => [name, columns[name === "weight" ? "duration" : name]])),
    metadata: wanted.includes("datasources") ? { datasource_names: ["free-flow"] } : undefined,
  };
}

/** The two roads that are followed farthest, in the order that they are driven. */
function summaryOf(graph: RoadGraph, drive: Driven[]): string {
  const metres = new Map<string, number>();
  for (const { segment, fromM, toM } of drive) {
    metres.set(graph.nameOf(segment), (metres.get(graph.nameOf(segment)) ?? 0) + toM - fromM);
  }
  metres.delete("");
  const longest = [...metres].sort((a, b) => b[1] - a[1]).slice(0, 2);
  return [...metres.keys()]
    .filter((name) => longest.some(([one]) => one === name))
    .map(roadLabel)
    .join(", ");
}

function stepsOf({ graph, conditions }: Inquiry, manoeuvres: Manoeuvre<Driven>[], { geometries }: RouteOptions) {
  return manoeuvres.map((manoeuvre, i) => {
    const { spans, position } = manoeuvre;
    const line = spans.length > 0 ? lineOf(spans.flatMap(({ pieces }) => pieces)) : [position, position];
    const before = i > 0 ? manoeuvres[i - 1].spans.at(-1) : undefined;
    return {
      ...osrmStepOf({ ...manoeuvre, position: osrmPosition(position) }, graph.drivingSide),
      ...totalsOf(spans),
      geometry: encode(line, geometries),
      intersections: intersectionsOf(graph, manoeuvre, before, conditions.vehicle?.class),
    };
  });
}

export function legOf(inquiry: Inquiry, drive: Driven[], destination: Position, options: RouteOptions) {
  const { graph } = inquiry;
  return {
    ...totalsOf(drive),
    summary: options.steps ? summaryOf(graph, drive) : "",
    steps: options.steps ? stepsOf(inquiry, manoeuvresOf(graph, drive, { destination }), options) : [],
    annotation: options.annotations.length > 0 ? annotationOf(drive, options.annotations) : undefined,
  };
}
