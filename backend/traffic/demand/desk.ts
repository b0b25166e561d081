import { DAYS, type DemandSummary, type DemandZone, type DemandZones } from "../../protocol/demand.ts";
import type { MatrixCell, ProfilePeriod } from "../../protocol/demand.ts";
import { tenths, writeTime } from "../../protocol/values.ts";
import type { BackgroundModel, Demand } from "../background/model.ts";
import type { Journal } from "../journal.ts";
import type { Notebook } from "../notebook.ts";
import { LongNotes } from "./long-notes.ts";

interface Parts {
  zones: DemandZone[];
  /** The largest cell first. */
  matrix: MatrixCell[];
  profile: ProfilePeriod[];
}
export type DemandPart = keyof Parts;

const MOST_NAMED = 10;

const named = (ids: Set<string>) =>
  [...ids]
    .slice(0, MOST_NAMED)
    .map((id) => JSON.stringify(id))
    .join(", ") + (ids.size > MOST_NAMED ? " and more" : "");
const profilesOf = (periods: ProfilePeriod[]) => [...new Set(periods.map(({ profile }) => profile))];

function warningsOf({ zones, matrix, profile }: Parts): string[] {
  if (matrix.length === 0)
    return zones.length + profile.length > 0 ? ["There is no matrix yet, so there is no background traffic."] : [];
  if (zones.length === 0) return ["There are no zones, so the matrix is not used."];
  const [zoneIds, profileIds] = [new Set(zones.map(({ id }) => id)), new Set(profilesOf(profile))];
  const [lostZones, lostProfiles] = [new Set<string>(), new Set<string>()];
  for (const cell of matrix) {
    for (const zone of [cell.from, cell.to]) if (!zoneIds.has(zone)) lostZones.add(zone);
    if (cell.profile !== undefined && !profileIds.has(cell.profile)) lostProfiles.add(cell.profile);
  }
  return [
    profile.length === 0 && "There is no time profile, so the matrix is taken as vehicles an hour, day and night.",
    lostZones.size > 0 && `Cells are left out, since these zones are missing: ${named(lostZones)}.`,
    lostProfiles.size > 0 && `Cells are left out, since these profiles are missing: ${named(lostProfiles)}.`,
  ].filter((warning) => warning !== false);
}

function demandOf({ zones, matrix, profile }: Parts): Demand | undefined {
  if (zones.length === 0 || matrix.length === 0) return undefined;
  return {
    zones: zones.map(({ id, position, polygons }) => (polygons ? { id, polygons } : { id, point: position })),
    cells: matrix,
    profiles: profilesOf(profile).map((id) => ({
      id,
      periods: profile
        .filter((period) => period.profile === id)
        .map(({ fromMin, toMin, share, days }) => ({
          fromMin,
          toMin,
          share,
          days: days.map((day) => DAYS.indexOf(day)),
        })),
    })),
  };
}

/** Keeps the zones, the matrix and the profile in the log, and tells the background model of what is committed. */
export class DemandDesk {
  readonly #notes: LongNotes<Parts>;
  readonly #model: BackgroundModel;
  /** A large matrix is gone through once for each change, and not for each question. */
  #digest = { vehicles: 0, warnings: [] as string[] };

  private constructor(notes: LongNotes<Parts>, model: BackgroundModel) {
    this.#notes = notes.on("change", () => this.#load());
    this.#model = model;
    this.#load();
  }

  static async open(notebook: Notebook, journal: Journal, model: BackgroundModel): Promise<DemandDesk> {
    return new DemandDesk(await LongNotes.open("demand", notebook, journal), model);
  }

  get parts(): Parts {
    const notes = this.#notes;
    return {
      zones: notes.get("zones")?.value ?? [],
      matrix: notes.get("matrix")?.value ?? [],
      profile: notes.get("profile")?.value ?? [],
    };
  }

  /** What would be amiss with the whole after a change. */
  warningsWith(change: Partial<Parts>): string[] {
    return warningsOf({ ...this.parts, ...change });
  }

  replace<Part extends DemandPart>(part: Part, value: Parts[Part]): Promise<void> {
    return this.#notes.put(part, value);
  }

  async delete(part: DemandPart): Promise<void> {
    if (this.#notes.get(part)) await this.#notes.delete(part);
  }

  zones(): DemandZones["zones"] {
    const { zones, matrix } = this.parts;
    const [leaving, arriving] = [new Map<string, number>(), new Map<string, number>()];
    for (const { from, to, vehicles } of matrix) {
      leaving.set(from, (leaving.get(from) ?? 0) + vehicles);
      arriving.set(to, (arriving.get(to) ?? 0) + vehicles);
    }
    return zones.map((zone) => ({
      ...zone,
      leaving: tenths(leaving.get(zone.id) ?? 0),
      arriving: tenths(arriving.get(zone.id) ?? 0),
    }));
  }

  summary(): DemandSummary {
    const { zones, matrix, profile } = this.parts;
    const { vehicles, warnings } = this.#digest;
    const dated = <Facts>(part: DemandPart, facts: Facts) => {
      const stored = this.#notes.get(part);
      return stored ? { ...facts, importedAt: writeTime(stored.writtenAt) } : null;
    };
    return {
      zones: dated("zones", { count: zones.length }),
      matrix: dated("matrix", { cells: matrix.length, vehicles }),
      profile: dated("profile", { profiles: profilesOf(profile), periods: profile.length }),
      fit: this.#model.fit ?? null,
      warnings,
    };
  }

  #load(): void {
    const { parts } = this;
    const vehicles = tenths(parts.matrix.reduce((sum, cell) => sum + cell.vehicles, 0));
    this.#digest = { vehicles, warnings: warningsOf(parts) };
    this.#model.setDemand(demandOf(parts));
  }
}
