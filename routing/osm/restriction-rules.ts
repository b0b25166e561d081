import { MODES, VEHICLE_CLASSES } from "./access.ts";
import type { Member, Tags } from "./elements.ts";
import { parseConditional, parseSchedule, type Schedule } from "./schedule.ts";

/** When a restriction binds some classes of vehicle. */
export interface Binding {
  classes: number;
  /** Undefined: always. */
  during?: Schedule;
  unless?: Schedule;
}

export interface Restriction {
  from: number[];
  /** One node, or ways in any order. */
  viaNode?: number;
  viaWays: number[];
  to: number[];
  /** Each value is as in OSM: `no_left_turn`, `only_straight_on`. */
  rules: (Binding & { value: string })[];
}

const VALUE = /^(no|only)_(left_turn|right_turn|straight_on|u_turn|entry|exit)$/;

export function isRestriction(tags: Tags): boolean {
  return tags.type?.startsWith("restriction") === true;
}

/** What a restriction relation means, or the reason why it is skipped. */
export function restrictionOf(members: Member[], tags: Tags): Restriction | string {
  const rules = rulesOf(tags);
  if (rules.length === 0) {
    if (parseConditional(tags["restriction:conditional"]).some(({ schedule }) => !schedule))
      return "condition not read";
    return tags.restriction && !VALUE.test(tags.restriction) ? "unknown kind" : "binds no motor vehicle";
  }
  const refs = (role: string, type: Member["type"]) =>
    members.filter((member) => member.role === role && member.type === type).map(({ ref }) => ref);
  const [from, to, viaNodes, viaWays] = [
    refs("from", "way"),
    refs("to", "way"),
    refs("via", "node"),
    refs("via", "way"),
  ];
  if (from.length === 0 || to.length === 0 || viaNodes.length + viaWays.length === 0) return "member missing";
  if (viaWays.length === 0 && viaNodes.length > 1) return "members do not join";
  return { from, viaNode: viaWays.length === 0 ? viaNodes[0] : undefined, viaWays, to, rules };
}

function rulesOf(tags: Tags): Restriction["rules"] {
  const excepted = (tags.except ?? "").split(/[;,]/).map((mode) => mode.trim());
  const onlyFor = tags.type?.split(":")[1];
  const rules = new Map<string, Restriction["rules"][number]>();
  VEHICLE_CLASSES.forEach((vehicleClass, i) => {
    // Unlike on an access sign, "except=motorcar" does not free a lorry or a bus.
    const heavy = vehicleClass === "lorry" || vehicleClass === "bus";
    const modes = MODES[vehicleClass];
    if (modes.some((mode) => excepted.includes(mode) && !(heavy && mode === "motorcar"))) return;
    if (onlyFor && !modes.includes(onlyFor)) return;
    const keys = [...modes.map((mode) => `restriction:${mode}`), "restriction"];
    const tagged = (suffix: string) => keys.map((key) => tags[key + suffix]).find((value) => value !== undefined);
    const conditionals = parseConditional(tagged(":conditional")).filter(({ schedule }) => schedule);
    const unless = conditionals.length > 0 ? conditionals.flatMap(({ schedule }) => schedule ?? []) : undefined;
    for (const rule of [
      { value: tagged("") ?? "", during: olderSchedule(tags), unless },
      ...conditionals.map(({ value, schedule }) => ({ value, during: schedule })),
    ]) {
      if (!VALUE.test(rule.value)) continue;
      const key = JSON.stringify(rule);
      rules.set(key, { ...rule, classes: (rules.get(key)?.classes ?? 0) | (1 << i) });
    }
  });
  return [...rules.values()];
}

/** The tags that were used before `restriction:conditional`. */
function olderSchedule({ day_on, day_off, hour_on, hour_off }: Tags): Schedule | undefined {
  const days = day_on && day_off ? `${day_on.slice(0, 2)}-${day_off.slice(0, 2)}` : "";
  const ends = hour_off?.split(";") ?? [];
  const hours = hour_on?.split(";").map((start, i) => `${start}-${ends[i]}`) ?? [];
  return days || hours.length > 0 ? parseSchedule(`${days} ${hours.join(",")}`) : undefined;
}
