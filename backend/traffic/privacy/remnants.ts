/** What is left of a trip once it has been reduced: its time on each segment, with nothing that says whose it was. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { OFF_ROAD, Plan, type Lengths } from "../../trips/plan.ts";
import type { Stretch } from "../../trips/stretches.ts";

/** What was believed of a stay, from a position in the log on. */
export interface Belief {
  position: number;
  /** 0 if the stay was taken back. */
  lastsMs: number;
  /** The segment turned into, or `OFF_ROAD`. Speeds are given without the time that the turn takes. */
  next: SegmentIndex;
  /** `fromM`, `toM` and the end in milliseconds of each stretch, or nothing for one drive over the whole segment. */
  parts: number[];
}

/** One vehicle's stay on one segment. */
export interface Remnant {
  segment: SegmentIndex;
  enterAt: number;
  /** Oldest first. */
  beliefs: Belief[];
}

type Stay = Pick<Remnant, "segment" | "enterAt"> & Omit<Belief, "position">;

/** A turn must lead somewhere, or it would be taken for the end of a trip. */
const TURN_M = 0.001;

/** A plan's bookings, each with its stretches. */
function staysOf(plan: Plan, lengths: Lengths): Stay[] {
  const visits: { stretches: Stretch[]; next: SegmentIndex }[] = [];
  const lasts = (stretches: Stretch[]) => stretches[0].enterAt < stretches[stretches.length - 1].exitAt;
  for (const stretch of plan.drive(lengths)) {
    let last = visits.at(-1);
    if (last && last.stretches[0].segment !== stretch.segment) {
      if (!stretch.broken) last.next = stretch.segment;
      if (!lasts(last.stretches)) visits.pop();
      last = visits.at(-1);
    }
    const end = last?.stretches.at(-1);
    if (last && end?.segment === stretch.segment && end.exitAt === stretch.enterAt) {
      last.stretches.push(stretch);
      last.next = OFF_ROAD;
    } else {
      visits.push({ stretches: [stretch], next: OFF_ROAD });
    }
  }
  return visits
    .filter(({ stretches }) => lasts(stretches))
    .map(({ stretches, next }) => {
      const [{ segment, enterAt }] = stretches;
      const lastsMs = stretches[stretches.length - 1].exitAt - enterAt;
      const whole =
        stretches.length === 1 && stretches[0].fromM === 0 && stretches[0].toM === lengths.lengthOf(segment);
      // Sums need how far it drove, and not where on the segment it set out.
      const startM = Math.min(...stretches.map(({ fromM }) => fromM));
      const parts = whole
        ? []
        : stretches.flatMap((one) => [one.fromM - startM, one.toM - startM, one.exitAt - enterAt]);
      return { segment, enterAt, lastsMs, next, parts };
    });
}

const agree = (a: Omit<Belief, "position">, b: Omit<Belief, "position">) =>
  a.lastsMs === b.lastsMs && a.next === b.next && a.parts.join() === b.parts.join();

/** Takes one trip's plans, oldest first, and keeps only what each changed. */
export class Shredder {
  readonly #lengths: Lengths;
  readonly #remnants = new Map<string, Remnant>();
  #standing = new Set<Remnant>();

  constructor(lengths: Lengths) {
    this.#lengths = lengths;
  }

  get remnants(): Remnant[] {
    return [...this.#remnants.values()];
  }

  add(position: number, plan: Plan): void {
    const standing = new Set<Remnant>();
    for (const { segment, enterAt, ...stay } of staysOf(plan, this.#lengths)) {
      const key = `${segment}@${enterAt}`;
      const remnant = this.#remnants.get(key) ?? { segment, enterAt, beliefs: [] };
      this.#remnants.set(key, remnant);
      standing.add(remnant);
      const last = remnant.beliefs.at(-1);
      if (!last || !agree(last, stay)) remnant.beliefs.push({ position, ...stay });
    }
    for (const remnant of this.#standing) {
      if (!standing.has(remnant)) remnant.beliefs.push({ position, lastsMs: 0, next: OFF_ROAD, parts: [] });
    }
    this.#standing = standing;
  }
}

/** A stay as a plan of its own, so that whatever counts plans counts it too. */
export function planOfStay({ segment, enterAt, lastsMs, next, parts }: Stay): Plan {
  const [entries, cuts]: number[][] = [parts.length === 0 ? [segment, lastsMs] : [], []];
  for (let part = 0; part < parts.length; part += 3) {
    cuts.push(part / 3, parts[part], parts[part + 1], 0);
    entries.push(segment, parts[part + 2]);
  }
  if (next !== OFF_ROAD) {
    cuts.push(entries.length / 2, 0, TURN_M, 0);
    entries.push(next, lastsMs);
  }
  return new Plan(enterAt, 0, Int32Array.from(entries), cuts);
}

/** Together they count as the plan does. */
export const piecesOf = (plan: Plan, lengths: Lengths): Plan[] => staysOf(plan, lengths).map(planOfStay);
