import type { Tags } from "./elements.ts";
import { parseConditional, scheduleHolds, type Schedule } from "./schedule.ts";

/** A set of vehicle classes is a mask with a bit for each of these, the first lowest. */
export const VEHICLE_CLASSES = ["car", "lorry", "bus", "taxi", "emergency"] as const;
export const ALL_CLASSES = 0b11111;
export type VehicleClass = (typeof VEHICLE_CLASSES)[number];

export function bitOf(vehicleClass: VehicleClass): number {
  return 1 << VEHICLE_CLASSES.indexOf(vehicleClass);
}

/** OSM's names for each class, the most specific first. `motorcar` on a sign means every vehicle with four wheels. */
export const MODES: Record<VehicleClass, string[]> = {
  car: ["motorcar", "motor_vehicle", "vehicle"],
  lorry: ["hgv", "motorcar", "motor_vehicle", "vehicle"],
  bus: ["bus", "psv", "motorcar", "motor_vehicle", "vehicle"],
  taxi: ["taxi", "psv", "motorcar", "motor_vehicle", "vehicle"],
  emergency: ["emergency", "motorcar", "motor_vehicle", "vehicle"],
};

/** `local` is no through traffic: a trip may only start or end there. */
export type Level = "no" | "local" | "yes";

/** What one class of vehicle may do. Of the exceptions that hold at a time, the last wins. */
export interface Access {
  level: Level;
  exceptions: { level: Level; schedule: Schedule }[];
}

const LEVELS = new Map<string, Level>([
  ...["yes", "designated", "permissive", "official", "public", "discouraged"].map((v) => [v, "yes"] as const),
  ...["destination", "private", "customers", "delivery", "residents", "permit"].map((v) => [v, "local"] as const),
  ...["no", "agricultural", "forestry", "military", "restricted", "use_sidepath"].map((v) => [v, "no"] as const),
]);

function levelOf(value: string | undefined, vehicleClass: VehicleClass): Level | undefined {
  if (value === undefined) return undefined;
  const levels = value.split(";").map((part): Level | undefined => {
    const word = part.trim().toLowerCase();
    // "access=psv" is a common way to write "access=no" with "psv=yes".
    if (["psv", "bus", "taxi", "hgv", "emergency"].includes(word))
      return MODES[vehicleClass].includes(word) ? "yes" : "no";
    return LEVELS.get(word);
  });
  return (["yes", "local", "no"] as const).find((level) => levels.includes(level));
}

/** Applies access tags from the most general to the most specific, starting from what holds without any. */
export function accessOf(
  tags: Tags,
  vehicleClass: VehicleClass,
  untagged: Level,
  direction?: "forward" | "backward",
): Access {
  let access: Access = { level: untagged, exceptions: [] };
  const tagged = Object.keys(tags);
  for (const mode of ["access", ...MODES[vehicleClass].toReversed()]) {
    if (!tagged.some((key) => key.startsWith(mode))) continue;
    for (const key of direction ? [mode, `${mode}:${direction}`] : [mode]) {
      const level = levelOf(tags[key], vehicleClass);
      // On a footpath or a bollard, "access=yes" speaks of those who can use it anyway, and lets no car in.
      if (level && !(mode === "access" && untagged === "no")) access = { level, exceptions: [] };
      for (const { value, schedule } of parseConditional(tags[`${key}:conditional`])) {
        const level = levelOf(value, vehicleClass);
        if (level && schedule) access.exceptions.push({ level, schedule });
      }
    }
  }
  // Signs against through traffic do not bind a vehicle on a call.
  if (vehicleClass === "emergency") {
    for (const part of [access, ...access.exceptions]) if (part.level === "local") part.level = "yes";
  }
  return access;
}

export function levelAt({ level, exceptions }: Access, localMs: number): Level {
  return exceptions.findLast(({ schedule }) => scheduleHolds(schedule, localMs))?.level ?? level;
}

/** The classes that have one of the levels at some time. `access` is in the order of `VEHICLE_CLASSES`. */
export function classesEver(access: Access[], ...levels: Level[]): number {
  let classes = 0;
  access.forEach(({ level, exceptions }, i) => {
    if (levels.includes(level) || exceptions.some((exception) => levels.includes(exception.level))) classes |= 1 << i;
  });
  return classes;
}
