import { accessOf, ALL_CLASSES, classesEver, VEHICLE_CLASSES, type Access } from "./access.ts";
import type { Tags } from "./elements.ts";
import { sizeLimitsOf, type SizeLimits } from "./quantities.ts";

/** What a node does to those who drive through it. */
export interface NodeRules {
  /** The classes that may pass at some time, and those that may only do so to start or end a trip beyond it. */
  classes: number;
  localClasses: number;
  /** For each class. Present only if the time matters. */
  timed?: Access[];
  limits?: SizeLimits;
  control?: "signal" | "stop" | "give-way";
  /** The direction of the way that the control faces. Undefined: both. */
  faces?: "forward" | "backward";
  toll: boolean;
  miniRoundabout: boolean;
}

/** Barriers that stop a car unless a tag lets it pass. Gates, cattle grids and unknown kinds do not. */
const BLOCKING = new Set(
  `bollard block jersey_barrier chain rope log debris planter fence wall hedge ditch guard_rail cycle_barrier stile
   kissing_gate turnstile full-height_turnstile motorcycle_barrier horse_stile bus_trap sump_buster tank_trap`.split(
    /\s+/,
  ),
);
const CONTROLS = new Map<string | undefined, NodeRules["control"]>([
  ["traffic_signals", "signal"],
  ["stop", "stop"],
  ["give_way", "give-way"],
]);

/** Undefined for a node that makes no difference to driving. */
export function rulesOfNode(tags: Tags): NodeRules | undefined {
  const { barrier, highway } = tags;
  const control = CONTROLS.get(highway);
  const toll = barrier === "toll_booth" || highway === "toll_gantry";
  const miniRoundabout = highway === "mini_roundabout";
  if (!barrier && !control && !toll && !miniRoundabout) return undefined;

  const direction = tags["traffic_signals:direction"] ?? tags.direction;
  const faces = direction === "forward" || direction === "backward" ? direction : undefined;
  const rules: NodeRules = { classes: ALL_CLASSES, localClasses: 0, control, faces, toll, miniRoundabout };
  if (!barrier) return rules;

  const access = VEHICLE_CLASSES.map((vehicleClass) => {
    const fitsOver = (barrier === "bus_trap" && vehicleClass === "bus") || tags.bollard === "rising";
    const blocks = (BLOCKING.has(barrier) && !fitsOver) || tags.locked === "yes";
    return accessOf(tags, vehicleClass, blocks ? "no" : tags.bollard === "rising" ? "local" : "yes");
  });
  return {
    ...rules,
    classes: classesEver(access, "yes", "local"),
    localClasses: classesEver(access, "local"),
    timed: access.some(({ exceptions }) => exceptions.length > 0) ? access : undefined,
    limits: sizeLimitsOf(tags),
  };
}
