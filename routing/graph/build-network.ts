import { ALL_CLASSES } from "../osm/access.ts";
import { UNITS_PER_DEGREE } from "../osm/elements.ts";
import { LIMITS, tooLarge, type Extract, type Way } from "../osm/extract.ts";
import { tighterLimits } from "../osm/quantities.ts";
import { ROAD_CLASSES } from "../osm/road-classes.ts";
import type { Driving } from "../osm/way-rules.ts";
import type { Stretch } from "./cut-ways.ts";
import { distanceM, headingOf, type Position } from "./geo.ts";
import {
  BACKWARD,
  Dictionary,
  GIVE_WAY,
  groupRows,
  MINI_ROUNDABOUT,
  ROUNDABOUT,
  SIGNAL,
  STOP,
  TOLL,
} from "./tables.ts";
import type { Network, RareRules, SegmentTables, StretchTables } from "./tables.ts";

/** Two nodes at one place still make a segment, and nothing may divide by its length. */
const MIN_LENGTH_M = 0.01;
/** A heading is taken over this much road, so that a kink at the junction does not decide it. */
const HEADING_REACH_M = 12;
/** A signal or sign this close to a junction belongs to it. */
const JUNCTION_REACH_M = 25;
const CONTROL_FLAGS = { signal: SIGNAL, stop: STOP, "give-way": GIVE_WAY };

/** Lays stretches out as the arrays of segments and junctions. */
export function buildNetwork(extract: Extract, stretches: Stretch[]): Network {
  return new NetworkBuilder(extract, stretches).build();
}

class NetworkBuilder {
  readonly #extract: Extract;
  readonly #list: Stretch[];
  readonly #stretches: StretchTables;
  readonly #segments: SegmentTables;
  readonly #texts = new Dictionary("");
  readonly #rare = new Dictionary<RareRules>({});
  /** By row of the extract's nodes, and back. */
  readonly #junctionOf: Int32Array;
  readonly #junctionNodes: number[] = [];
  /** By row of the extract's nodes: the lowest rank of the roads that end there. */
  readonly #lowestRank: Uint8Array;
  readonly #ferryLengthsM = new Map<Way, number>();
  #segmentCount = 0;

  constructor(extract: Extract, list: Stretch[]) {
    this.#extract = extract;
    this.#list = list;
    this.#junctionOf = new Int32Array(extract.nodes.count).fill(-1);
    this.#lowestRank = new Uint8Array(extract.nodes.count).fill(255);
    let [points, count] = [0, 0];
    for (const { way, nodes } of list) {
      points += nodes.length;
      count += (way.rules.forward ? 1 : 0) + (way.rules.backward ? 1 : 0);
      for (const node of [nodes[0], nodes[nodes.length - 1]]) {
        if (this.#junctionOf[node] < 0) this.#junctionOf[node] = this.#junctionNodes.push(node) - 1;
        this.#lowestRank[node] = Math.min(this.#lowestRank[node], ROAD_CLASSES[way.rules.roadClass].rank);
      }
      if (!way.rules.durationS) continue;
      const lengthM = offsetsAlong(this.#lineOf(nodes))[nodes.length - 1];
      this.#ferryLengthsM.set(way, (this.#ferryLengthsM.get(way) ?? 0) + lengthM);
    }
    if (count > LIMITS.segments) throw tooLarge(`${LIMITS.segments.toLocaleString("en")} segments`);
    this.#stretches = {
      wayId: new Float64Array(list.length),
      firstSegment: new Int32Array(list.length + 1),
      firstPoint: new Int32Array(list.length + 1),
      lon: new Int32Array(points),
      lat: new Int32Array(points),
      nodeId: new Float64Array(points),
    };
    this.#segments = emptySegments(count, this.#texts.values, this.#rare.values);
  }

  build(): Network {
    this.#list.forEach((stretch, row) => this.#addStretch(stretch, row));
    const { nodes, nodeRules, exitRefs } = this.#extract;
    const rows = this.#junctionNodes;
    const leaving = groupRows(this.#segments.tail, rows.length);
    const entering = groupRows(this.#segments.head, rows.length);
    const junctions = {
      nodeId: new Float64Array(rows.map((node) => nodes.ids[node])),
      classes: new Uint8Array(rows.map((node) => nodeRules.get(node)?.classes ?? ALL_CLASSES)),
      exitRef: new Int32Array(rows.map((node) => this.#texts.rowOf(exitRefs.get(node) ?? ""))),
      firstLeaving: leaving.first,
      leaving: leaving.rows,
      firstEntering: entering.first,
      entering: entering.rows,
    };
    return { stretches: this.#stretches, segments: this.#segments, junctions };
  }

  #lineOf(nodes: number[]): Position[] {
    const { lons, lats } = this.#extract.nodes;
    return nodes.map((node) => [lons[node] / UNITS_PER_DEGREE, lats[node] / UNITS_PER_DEGREE]);
  }

  #addStretch({ way, nodes }: Stretch, row: number): void {
    const [table, source, segments] = [this.#stretches, this.#extract.nodes, this.#segments];
    let point = table.firstPoint[row];
    for (const node of nodes) {
      table.lon[point] = source.lons[node];
      table.lat[point] = source.lats[node];
      table.nodeId[point++] = source.ids[node];
    }
    table.wayId[row] = way.id;
    table.firstPoint[row + 1] = point;

    const line = this.#lineOf(nodes);
    const offsetsM = offsetsAlong(line);
    const last = line.length - 1;
    const lengthM = offsetsM[last];
    const ahead = offsetsM.findIndex((offsetM, i) => offsetM >= HEADING_REACH_M || i === last);
    const behind = offsetsM.findLastIndex((offsetM, i) => lengthM - offsetM >= HEADING_REACH_M || i === 0);
    const [start, end] = [headingOf(line[0], line[ahead]), headingOf(line[behind], line[last])];
    const first = this.#segmentCount;
    for (const backward of [false, true]) {
      const driving = backward ? way.rules.backward : way.rules.forward;
      if (!driving) continue;
      const segment = this.#segmentCount++;
      segments.stretch[segment] = row;
      segments.tail[segment] = this.#junctionOf[nodes[backward ? last : 0]];
      segments.head[segment] = this.#junctionOf[nodes[backward ? 0 : last]];
      segments.opposite[segment] = way.rules.forward && way.rules.backward ? first + (backward ? 0 : 1) : -1;
      segments.lengthM[segment] = Math.max(MIN_LENGTH_M, lengthM);
      segments.startHeading[segment] = backward ? (end + 180) % 360 : start;
      segments.endHeading[segment] = backward ? (start + 180) % 360 : end;
      this.#applyWay(segment, way, driving, backward);
      this.#applyNodes(segment, driving, nodes, offsetsM);
    }
    table.firstSegment[row + 1] = this.#segmentCount;
  }

  #applyWay(segment: number, way: Way, driving: Driving, backward: boolean): void {
    const segments = this.#segments;
    const { roadClass, roundabout, toll, durationS } = way.rules;
    const timetableKmh = durationS && (3.6 * (this.#ferryLengthsM.get(way) ?? 0)) / durationS;
    const kmh = timetableKmh ? Math.min(Math.max(timetableKmh, 1), ROAD_CLASSES[roadClass].topKmh) : driving.kmh;
    segments.kmh[segment] = kmh;
    segments.freeFlowMs[segment] = Math.max(1, Math.round((3600 * segments.lengthM[segment]) / kmh));
    segments.lanes[segment] = driving.lanes;
    segments.roadClass[segment] = roadClass;
    segments.flags[segment] = (backward ? BACKWARD : 0) | (roundabout ? ROUNDABOUT : 0) | (toll ? TOLL : 0);
    segments.classes[segment] = driving.classes;
    segments.localClasses[segment] = driving.localClasses;
    segments.name[segment] = this.#texts.rowOf(way.name);
    segments.ref[segment] = this.#texts.rowOf(way.ref);
    const signs = backward
      ? (way.backwardSigns ?? (way.rules.forward ? undefined : way.forwardSigns))
      : way.forwardSigns;
    if (!signs) return;
    segments.destination[segment] = this.#texts.rowOf(signs.destination);
    segments.destinationRef[segment] = this.#texts.rowOf(signs.destinationRef);
  }

  /** Gives a segment the signals, signs, gates and height bars that stand on it. */
  #applyNodes(segment: number, driving: Driving, nodes: number[], offsetsM: number[]): void {
    const segments = this.#segments;
    const { nodeRules } = this.#extract;
    const backward = (segments.flags[segment] & BACKWARD) !== 0;
    const [tail, head] = backward ? [nodes.length - 1, 0] : [0, nodes.length - 1];
    const lengthM = segments.lengthM[segment];
    let { limits, timed } = driving;
    for (let i = 0; i < nodes.length; i++) {
      const rules = nodeRules.get(nodes[i]);
      if (!rules) continue;
      // A gate that is mapped on the junction itself belongs to the side road.
      const isSideRoad = ROAD_CLASSES[segments.roadClass[segment]].rank <= this.#lowestRank[nodes[i]];
      if (i === tail) {
        if (!isSideRoad) continue;
        if (rules.timed && !timed && driving.localClasses === 0) timed = rules.timed;
        segments.localClasses[segment] |= rules.localClasses;
        limits = tighterLimits(limits, rules.limits);
        continue;
      }
      if (i !== head) limits = tighterLimits(limits, rules.limits);
      if (rules.toll) segments.flags[segment] |= TOLL;
      if (rules.miniRoundabout && i === head) segments.flags[segment] |= MINI_ROUNDABOUT;
      if (!rules.control) continue;

      const drivenM = backward ? lengthM - offsetsM[i] : offsetsM[i];
      let faced: boolean;
      if (rules.faces) faced = (rules.faces === "backward") === backward;
      // The second signal node of one crossing of dual carriageways is not a second wait.
      else if (i === head && rules.control === "signal") {
        faced = lengthM > JUNCTION_REACH_M || nodeRules.get(nodes[tail])?.control !== "signal";
      } else if (i === head) faced = isSideRoad;
      else if (segments.opposite[segment] < 0) faced = true;
      else faced = drivenM >= lengthM / 2 || (rules.control === "signal" && drivenM > JUNCTION_REACH_M);
      if (faced) segments.flags[segment] |= CONTROL_FLAGS[rules.control];
    }
    if (limits || timed) segments.rare[segment] = this.#rare.rowOf({ limits, timed });
  }
}

function offsetsAlong(line: Position[]): number[] {
  const offsetsM = [0];
  for (let i = 1; i < line.length; i++) offsetsM.push(offsetsM[i - 1] + distanceM(line[i - 1], line[i]));
  return offsetsM;
}

function emptySegments(count: number, texts: string[], rareRules: RareRules[]): SegmentTables {
  return {
    stretch: new Int32Array(count),
    tail: new Int32Array(count),
    head: new Int32Array(count),
    opposite: new Int32Array(count),
    lengthM: new Float64Array(count),
    freeFlowMs: new Uint32Array(count),
    kmh: new Float32Array(count),
    lanes: new Uint8Array(count),
    roadClass: new Uint8Array(count),
    flags: new Uint8Array(count),
    startHeading: new Float32Array(count),
    endHeading: new Float32Array(count),
    classes: new Uint8Array(count),
    localClasses: new Uint8Array(count),
    rare: new Int32Array(count),
    name: new Int32Array(count),
    ref: new Int32Array(count),
    destination: new Int32Array(count),
    destinationRef: new Int32Array(count),
    texts,
    rareRules,
  };
}
