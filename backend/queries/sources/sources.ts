import type { Catalog, Library, Source, Tuple } from "../../cql/catalog.ts";
import type { Area } from "../../protocol/geometry.ts";
import { Region } from "../../space/region.ts";
import type { Row } from "../../stream/events.ts";
import type { Match } from "../../stream/runtime/box.ts";
import type { Atlas } from "../../traffic/atlas.ts";
import { digestOf } from "../../trips/declare.ts";
import type { Definitions, SavedSource } from "../notes.ts";
import { Names } from "./names.ts";
import { incidents, userSource, zones } from "./other-readings.ts";
import { contentsOf, type Reading, type Span } from "./reading.ts";
import type { Scene } from "./scene.ts";
import { BUILT_IN } from "./schemas.ts";
import { occupancy, regionalReadings, reports, trips, vehicles } from "./trip-readings.ts";

function schemaOf(source: SavedSource): Source {
  const { name, description, columns } = source;
  return source.kind === "stream"
    ? { name, description, columns, kind: "stream", constraints: source.constraints }
    : { name, description, columns, kind: "relation" };
}

/** All that can be read by name: the catalog for compiling a query, and the readings for feeding it. */
export class Sources {
  readonly names: Names;
  catalog: Catalog;
  readonly #builtIn: readonly Source[];
  readonly #readings: Map<string, Reading>;
  #users = new Map<string, Reading>();
  readonly #regional = new Map<string, Reading>();

  constructor(atlas: Atlas, libraries: readonly Library[]) {
    const names = (this.names = new Names(atlas));
    this.#builtIn = BUILT_IN.map((source) =>
      source.name === "segments" ? { ...source, constant: () => names.segments } : source,
    );
    this.#readings = new Map<string, Reading>(
      Object.entries({
        occupancy: occupancy(names),
        vehicles: vehicles(names),
        trips,
        reports: reports(names),
        incidents: incidents(names),
        zones,
      }),
    );
    const spell = (source: string, column: string, text: string) =>
      column === "road" && !this.#users.has(source) ? names.spell(text) : text;
    this.catalog = { sources: this.#builtIn, libraries, timeZone: atlas.roads.timeZone, spell };
  }

  /** Those that follow from the log. */
  get(name: string): Reading | undefined {
    return this.#readings.get(name) ?? this.#users.get(name) ?? this.#regional.get(name);
  }

  /** A source's rows in a scene. The map is in every scene, for ever. */
  contents(name: string, scene: Scene, span: Span, match?: Match<Tuple>): Iterable<Row<Tuple>> {
    if (name === "segments")
      return this.names.segments.map((payload) => ({ id: payload[0] as string, start: 0, end: Infinity, payload }));
    const reading = this.get(name);
    return reading ? contentsOf((match && reading.narrowed?.(match)) ?? reading, scene, span) : [];
  }

  /** Every topic of the log that some source reads. */
  get topics(): Set<string> {
    return new Set([...this.#readings.values(), ...this.#users.values()].map(({ topic }) => topic));
  }

  define({ sources, views }: Definitions): void {
    this.#users = new Map(sources.map((source) => [source.name, userSource(source)]));
    this.catalog = { ...this.catalog, sources: [...this.#builtIn, ...sources.map(schemaOf)], views };
  }

  /** Makes the sources of a region, and gives the name of each by the source that it stands for. */
  confine(area: Area, topSpeedKmh: number): Map<string, string> {
    const readings = regionalReadings(this.names, new Region(area, topSpeedKmh, this.names.atlas));
    const suffix = ` in region ${digestOf([area, topSpeedKmh])}`;
    for (const [name, reading] of Object.entries(readings))
      if (!this.#regional.has(name + suffix)) this.#regional.set(name + suffix, reading);
    return new Map(Object.keys(readings).map((name) => [name, name + suffix]));
  }

  /** Forgets the regions that are no longer read. */
  release(read: () => Iterable<string>): void {
    if (this.#regional.size === 0) return;
    const kept = new Set(read());
    for (const name of this.#regional.keys()) if (!kept.has(name)) this.#regional.delete(name);
  }
}
