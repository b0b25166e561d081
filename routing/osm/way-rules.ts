import { accessOf, classesEver, MODES, VEHICLE_CLASSES, type Access, type Level, type VehicleClass } from "./access.ts";
import type { Tags } from "./elements.ts";
import { parseDurationS, parseLanes, parseSpeedKmh, sizeLimitsOf, type SizeLimits } from "./quantities.ts";
import { ROAD_CLASS_ROWS, ROAD_CLASSES, type RoadClass } from "./road-classes.ts";
import { parseConditional } from "./schedule.ts";

/** How one direction of a way may be driven. */
export interface Driving {
  /** The classes that may drive it at some time, and those that at some time may not drive through. */
  classes: number;
  localClasses: number;
  /** For each class. Present only if the time matters. */
  timed?: Access[];
  limits?: SizeLimits;
  kmh: number;
  lanes: number;
}

export interface WayRules {
  /** A row of `ROAD_CLASSES`. */
  roadClass: number;
  forward?: Driving;
  backward?: Driving;
  roundabout: boolean;
  toll: boolean;
  /** A ferry's time for the whole way. */
  durationS?: number;
  /** How many of its conditions could not be read, and are ignored. */
  unreadConditions: number;
}

type Direction = "forward" | "backward";

/** Free-flowing traffic averages this share of the limit. */
const SHARE_OF_LIMIT = 0.9;
/** One direction at a time, so it includes the wait. */
const ALTERNATING_KMH = 10;
const UNPAVED_KMH = 25;
const UNPAVED = /^(unpaved|gravel|fine_gravel|compacted|dirt|earth|ground|grass|mud|sand|pebblestone)$/;
const PAVED = /^(paved|asphalt|concrete)$/;
const LOCAL_SERVICES = /^(driveway|parking_aisle|drive-through|parking)$/;
const ONE_WAYS = new Map<string | undefined, Direction | "both">([
  ...["yes", "true", "1"].map((value) => [value, "forward"] as const),
  ...["-1", "reverse"].map((value) => [value, "backward"] as const),
  ...["no", "false", "0", "alternating"].map((value) => [value, "both"] as const),
]);

const ACCESS_KEYS = "access|vehicle|motor_vehicle|motorcar|hgv|psv|bus|taxi|emergency";
const CONDITIONAL_KEY = new RegExp(`^(${ACCESS_KEYS}|oneway)(:forward|:backward)?:conditional$`);
/** Most ways have none of these keys, and then need no look at each class's own. */
const EXCEPTION_KEY = new RegExp(`^(${ACCESS_KEYS}|oneway:)`);
/** Every key that `rulesOfWay` reads. */
export const RULE_KEY = new RegExp(
  "^(highway|route|ferry|duration|area|service|junction|surface|tracktype|impassable|smoothness)$|" +
    "^(zone|source):maxspeed$|" +
    `^(${ACCESS_KEYS}|oneway|lanes|toll|busway|max(speed|height|width|weight|weightrating))(:|$)`,
);

/** What a way's tags mean for driving, or the reason why it is not driven. */
export function rulesOfWay(tags: Tags): WayRules | string {
  const name = tags.route === "ferry" ? "ferry" : tags.highway;
  const row = ROAD_CLASS_ROWS.get(name ?? "");
  if (row === undefined) return "not for motor vehicles";
  if (tags.area === "yes") return "an area";
  if (tags.impassable === "yes" || tags.smoothness === "impassable") return "impassable";
  if (tags.oneway === "reversible" && !tags["oneway:conditional"]) return "reversible";

  const roundabout = tags.junction === "roundabout" || tags.junction === "circular";
  const [forward, backward] = (["forward", "backward"] as const).map((direction) =>
    drivingOf(tags, ROAD_CLASSES[row], direction, roundabout || name === "motorway"),
  );
  if (!forward && !backward) return ROAD_CLASSES[row].closed ? "not for motor vehicles" : "closed to motor vehicles";
  const conditions = Object.keys(tags).flatMap((key) => (CONDITIONAL_KEY.test(key) ? parseConditional(tags[key]) : []));
  return {
    roadClass: row,
    forward,
    backward,
    roundabout,
    toll: (tags["toll:motorcar"] ?? tags.toll ?? "no") !== "no",
    durationS: name === "ferry" ? parseDurationS(tags.duration) : undefined,
    unreadConditions: conditions.filter(({ schedule }) => !schedule).length,
  };
}

function drivingOf(tags: Tags, road: RoadClass, direction: Direction, impliedOneWay: boolean): Driving | undefined {
  const flow = ONE_WAYS.get(tags.oneway) ?? (impliedOneWay ? "forward" : "both");
  const hasExceptions = Object.keys(tags).some((key) => EXCEPTION_KEY.test(key));
  if (!hasExceptions && !runs(flow, direction)) return undefined;
  const access = VEHICLE_CLASSES.map((vehicleClass): Access => {
    const level = untaggedLevel(tags, road, vehicleClass);
    if (!hasExceptions)
      return { level: level === "local" && vehicleClass === "emergency" ? "yes" : level, exceptions: [] };
    return withOneWay(accessOf(tags, vehicleClass, level, direction), tags, vehicleClass, direction, flow);
  });
  const classes = classesEver(access, "yes", "local");
  if (classes === 0) return undefined;
  return {
    classes,
    localClasses: classesEver(access, "local"),
    timed: access.some(({ exceptions }) => exceptions.length > 0) ? access : undefined,
    limits: sizeLimitsOf(tags, direction),
    kmh: speedOf(tags, road, direction),
    lanes: lanesOf(tags, road, direction, flow),
  };
}

function runs(flow: Direction | "both" | undefined, direction: Direction): boolean {
  return flow === "both" || flow === direction;
}

function untaggedLevel(tags: Tags, road: RoadClass, vehicleClass: VehicleClass): Level {
  if (road.name === "busway") return vehicleClass === "bus" || vehicleClass === "emergency" ? "yes" : "no";
  // "ferry=primary" says which class of road the ferry continues.
  if (road.name === "ferry" && ROAD_CLASS_ROWS.has(tags.ferry ?? "") && tags.access !== "no") return "yes";
  if (road.closed) return "no";
  if (tags.service === "emergency_access") return vehicleClass === "emergency" ? "yes" : "no";
  const farmTrack = road.name === "track" && tags.tracktype !== "grade1" && !PAVED.test(tags.surface ?? "");
  return farmTrack || LOCAL_SERVICES.test(tags.service ?? "") ? "local" : "yes";
}

function withOneWay(
  open: Access,
  tags: Tags,
  vehicleClass: VehicleClass,
  direction: Direction,
  general: Direction | "both",
): Access {
  const modes = MODES[vehicleClass];
  const own = modes.map((mode) => ONE_WAYS.get(tags[`oneway:${mode}`])).find((flow) => flow !== undefined);
  const busLanes = [tags.busway, tags["busway:left"], tags["busway:right"]];
  const contraflow =
    (vehicleClass === "bus" && busLanes.includes("opposite_lane")) ||
    modes.some((mode) => /^(yes|designated)$/.test(tags[`${mode}:${direction}`] ?? ""));
  const usually = contraflow || (tags.oneway !== "reversible" && runs(own ?? general, direction));
  const access: Access = usually ? open : { level: "no", exceptions: [] };
  if (own !== undefined || contraflow) return access;
  for (const { value, schedule } of parseConditional(tags["oneway:conditional"])) {
    if (!schedule || !ONE_WAYS.has(value)) continue;
    access.exceptions.push({ level: runs(ONE_WAYS.get(value), direction) ? open.level : "no", schedule });
  }
  return access;
}

function speedOf(tags: Tags, road: RoadClass, direction: Direction): number {
  const limitKmh = [`maxspeed:${direction}`, "maxspeed", "maxspeed:type", "zone:maxspeed", "source:maxspeed"]
    .map((key) => parseSpeedKmh(tags[key]))
    .find((kmh) => kmh !== undefined);
  return Math.min(
    limitKmh === undefined ? road.kmh : Math.round(limitKmh * SHARE_OF_LIMIT * 10) / 10,
    road.topKmh,
    tags.oneway === "alternating" ? ALTERNATING_KMH : Infinity,
    UNPAVED.test(tags.surface ?? "") ? UNPAVED_KMH : Infinity,
  );
}

function lanesOf(tags: Tags, road: RoadClass, direction: Direction, flow: Direction | "both"): number {
  const own = parseLanes(tags[`lanes:${direction}`]);
  if (own) return own;
  if (flow !== "both" && flow !== direction) return 1;
  const total = parseLanes(tags.lanes);
  if (!total) return flow !== "both" && (road.name === "motorway" || road.name === "trunk") ? 2 : 1;
  const others = parseLanes(tags[direction === "forward" ? "lanes:backward" : "lanes:forward"]);
  const shared = parseLanes(tags["lanes:both_ways"]) ?? 0;
  return Math.max(1, others || flow !== "both" ? total - shared - (others ?? 0) : Math.floor((total - shared) / 2));
}
