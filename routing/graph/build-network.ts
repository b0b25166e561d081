import { ALL_CLASSES } from "../osm/access.ts";
import { UNITS_PER_DEGREE } from "../osm/elements.ts";
import { LIMITS, tooLarge, type Extract, type Way } from "../osm/extract.ts";
import { tighterLimits } from "../osm/quantities.ts";
import { ROAD_CLASSES } from "../osm/road-classes.ts";
import type { Driving } from "../osm/way-rules.ts";
import type { Stretch } from "./cut-ways.ts";
import { METRES_PER_DEGREE, wrapDegrees } from "./geo.ts";
import {
  BACKWARD,
  Dictionary,
  emptySegments,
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

/** Lays stretches, given in order of way id, out as the arrays of segments and junctions. */
export function buildNetwork(extract: Extract, stretches: Stretch[]): Network {
  const { lons, lats } = extract.nodes;
  const keys = new Float64Array(stretches.length);
  stretches.forEach(({ nodes }, i) => (keys[i] = zOrder(lons[nodes[0]], lats[nodes[0]]) * stretches.length + i));
  const byWay = new Int32Array(stretches.length);
  const byPlace: Stretch[] = [];
  for (const key of keys.sort()) byWay[key % keys.length] = byPlace.push(stretches[key % keys.length]) - 1;
  return new NetworkBuilder(extract, byPlace, byWay).build();
}

/** A position's place on a Z-shaped curve through cells of 180 m or less, which repeats every 27 degrees. */
function zOrder(lon: number, lat: number): number {
  let key = 0;
  for (let bit = 27; bit >= 14; bit--) key = (key << 2) | (((lat >> bit) & 1) << 1) | ((lon >> bit) & 1);
  return key;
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
  readonly #hasRules: Uint8Array;
  readonly #offsetsM = [0];
  #segmentCount = 0;

  constructor(extract: Extract, list: Stretch[], byWay: Int32Array) {
    this.#extract = extract;
    this.#list = list;
    this.#junctionOf = new Int32Array(extract.nodes.count).fill(-1);
    this.#lowestRank = new Uint8Array(extract.nodes.count).fill(255);
    this.#hasRules = new Uint8Array(extract.nodes.count);
    for (const node of extract.nodeRules.keys()) this.#hasRules[node] = 1;
    let [points, count] = [0, 0];
    for (const { way, nodes } of list) {
      points += nodes.length;
      count += (way.rules.forward ? 1 : 0) + (way.rules.backward ? 1 : 0);
      for (let i = 0; i < nodes.length; i += nodes.length - 1) {
        const node = nodes[i];
        if (this.#junctionOf[node] < 0) this.#junctionOf[node] = this.#junctionNodes.push(node) - 1;
        this.#lowestRank[node] = Math.min(this.#lowestRank[node], ROAD_CLASSES[way.rules.roadClass].rank);
      }
      if (!way.rules.durationS) continue;
      const lengthM = this.#measure(nodes);
      this.#ferryLengthsM.set(way, (this.#ferryLengthsM.get(way) ?? 0) + lengthM);
    }
    if (count > LIMITS.segments) throw tooLarge(`${LIMITS.segments.toLocaleString("en")} segments`);
    this.#stretches = {
      wayId: new Float64Array(list.length),
      byWay,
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
      classes: new Uint8Array(rows.length).fill(ALL_CLASSES),
      exitRef: new Int32Array(rows.length),
      firstLeaving: leaving.first,
      leaving: leaving.rows,
      firstEntering: entering.first,
      entering: entering.rows,
    };
    const junctionOf = this.#junctionOf;
    for (const [node, { classes }] of nodeRules)
      if (junctionOf[node] >= 0) junctions.classes[junctionOf[node]] = classes;
    for (const [node, ref] of exitRefs)
      if (junctionOf[node] >= 0) junctions.exitRef[junctionOf[node]] = this.#texts.rowOf(ref);
    return { stretches: this.#stretches, segments: this.#segments, junctions };
  }

  /** Fills `#offsetsM` with each node's distance along a stretch, and returns the last. */
  #measure(nodes: number[]): number {
    const { lons, lats } = this.#extract.nodes;
    let offsetM = 0;
    for (let i = 1; i < nodes.length; i++) {
      const east = eastOf(lons, lats, nodes[i - 1], nodes[i]);
      const north = (lats[nodes[i]] - lats[nodes[i - 1]]) / UNITS_PER_DEGREE;
      this.#offsetsM[i] = offsetM += Math.sqrt(east * east + north * north) * METRES_PER_DEGREE;
    }
    return offsetM;
  }

  #headingOf(from: number, to: number): number {
    const { lons, lats } = this.#extract.nodes;
    const north = (lats[to] - lats[from]) / UNITS_PER_DEGREE;
    return ((Math.atan2(eastOf(lons, lats, from, to), north) * 180) / Math.PI + 360) % 360;
  }

  #addStretch({ way, nodes }: Stretch, row: number): void {
    const table = this.#stretches;
    const source = this.#extract.nodes;
    const segments = this.#segments;
    let point = table.firstPoint[row];
    let hasRules = false;
    for (let i = 0; i < nodes.length; i++, point++) {
      table.lon[point] = source.lons[nodes[i]];
      table.lat[point] = source.lats[nodes[i]];
      table.nodeId[point] = source.ids[nodes[i]];
      hasRules ||= this.#hasRules[nodes[i]] === 1;
    }
    table.wayId[row] = way.id;
    table.firstPoint[row + 1] = point;

    const lengthM = this.#measure(nodes);
    const last = nodes.length - 1;
    let ahead = 1;
    while (ahead < last && this.#offsetsM[ahead] < HEADING_REACH_M) ahead++;
    let behind = last - 1;
    while (behind > 0 && lengthM - this.#offsetsM[behind] < HEADING_REACH_M) behind--;
    const start = this.#headingOf(nodes[0], nodes[ahead]);
    const end = this.#headingOf(nodes[behind], nodes[last]);
    const first = this.#segmentCount;
    for (let side = 0; side < 2; side++) {
      const backward = side === 1;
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
      if (hasRules || driving.limits || driving.timed) this.#applyNodes(segment, driving, nodes);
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
    if (way.name) segments.name[segment] = this.#texts.rowOf(way.name);
    if (way.ref) segments.ref[segment] = this.#texts.rowOf(way.ref);
    const signs = backward
      ? (way.backwardSigns ?? (way.rules.forward ? undefined : way.forwardSigns))
      : way.forwardSigns;
    if (!signs) return;
    segments.destination[segment] = this.#texts.rowOf(signs.destination);
    segments.destinationRef[segment] = this.#texts.rowOf(signs.destinationRef);
  }

  /** Gives a segment the signals, signs, gates and height bars that stand on it. */
  #applyNodes(segment: number, driving: Driving, nodes: number[]): void {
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

      const drivenM = backward ? lengthM - this.#offsetsM[i] : this.#offsetsM[i];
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

/** The eastward step between two nodes, in degrees of latitude: the plane of `distanceM`, without its arrays. */
function eastOf(lons: Int32Array, lats: Int32Array, from: number, to: number): number {
  const meanLat = (lats[from] + lats[to]) / (2 * UNITS_PER_DEGREE);
  return wrapDegrees((lons[to] - lons[from]) / UNITS_PER_DEGREE) * Math.cos((meanLat * Math.PI) / 180);
}
