import { folded } from "../cql/names.ts";
import type { Catalog, SourceRequest, View, ZoneRequest } from "../protocol/catalog.ts";
import { Problem } from "../protocol/problem.ts";
import { SOLE_DUTY, type Duty } from "../traffic/duty.ts";
import type { Notebook, Shelf } from "../traffic/notebook.ts";
import { Turns } from "../traffic/turns.ts";
import { digestOf } from "../trips/declare.ts";
import {
  ZONES,
  type Definitions,
  type Outline,
  type SavedSource,
  type SavedView,
  type SavedZone,
  type Standing,
} from "./notes.ts";
import { BUILT_IN } from "./sources/schemas.ts";

export const MOST_SAVED = { queries: 10_000, views: 10_000, sources: 10_000, zones: 1_000_000 };

function found<Item>(item: Item | undefined, kind: string, name: string, field = "id"): Item {
  if (item === undefined) throw new Problem("not-found", `${field}: there is no ${kind} "${name}"`);
  return item;
}

function checkColumns(source: SourceRequest): void {
  const names = source.columns.map(({ name }) => folded(name));
  const refuse = (detail: string) => {
    throw new Problem("invalid-request", detail);
  };
  const columnOf = (field: string, name: string) =>
    source.columns.find((column) => column.name === name) ?? refuse(`${field}: there is no column "${name}"`);
  names.forEach(
    (name, index) => names.indexOf(name) < index && refuse(`columns[${index}].name: "${name}" comes twice`),
  );
  if (source.kind === "stream")
    source.constraints.forEach(({ column }, index) => columnOf(`constraints[${index}].column`, column));
  else if (columnOf("key", source.key).type === "geometry") refuse("key: a geometry cannot be a key");
}

/**
 * All that users have saved by name. Changes take turns, so nothing is deleted while something that reads it is made.
 * In a cluster the turns are the holder's. Zones need none, since one takes another's place.
 */
export class Shelves {
  /** It answers false if the very same was there already, as `addView` does. */
  readonly addSource: (request: SourceRequest) => Promise<boolean>;
  readonly deleteSource: (name: string) => Promise<SavedSource>;
  readonly deleteView: (name: string) => Promise<SavedView>;
  readonly turns = new Turns();
  readonly queries: Shelf<Standing>;
  readonly views: Shelf<SavedView>;
  readonly sources: Shelf<SavedSource>;
  readonly zones: Shelf<SavedZone>;
  readonly #notebook: Notebook;

  private constructor(
    notebook: Notebook,
    duty: Duty,
    shelves: Pick<Shelves, "queries" | "views" | "sources" | "zones">,
  ) {
    this.#notebook = notebook;
    ({ queries: this.queries, views: this.views, sources: this.sources, zones: this.zones } = shelves);
    this.addSource = duty.atHolder("add-source", this.#addSource.bind(this));
    this.deleteSource = duty.atHolder("delete-source", this.#deleteSource.bind(this));
    this.deleteView = duty.atHolder("delete-view", this.#deleteView.bind(this));
  }

  static async open(notebook: Notebook, duty = SOLE_DUTY): Promise<Shelves> {
    return new Shelves(notebook, duty, {
      queries: await notebook.shelf("query", true),
      views: await notebook.shelf("view", true),
      sources: await notebook.shelf("source", true),
      zones: await notebook.shelf(ZONES),
    });
  }

  get definitions(): Definitions {
    return { sources: this.sources.list(), views: this.views.list() };
  }

  get catalog(): Catalog["sources"] {
    const entry = (
      origin: Catalog["sources"][number]["origin"],
      { name, kind, columns, description }: (typeof BUILT_IN)[number] | SavedSource,
    ) => {
      return {
        name,
        kind: kind === "table" ? "relation" : kind,
        origin,
        description,
        columns: [...columns],
      } satisfies Catalog["sources"][number];
    };
    return [
      ...BUILT_IN.map((source) => entry("built-in", source)),
      ...this.sources.list().map((source) => entry("user", source)),
      ...this.views.list().map((view) => entry("view", { ...view, description: view.cql })),
    ];
  }

  query(id: string, field?: string): Standing {
    return found(this.queries.get(id), "query", id, field);
  }

  source(name: string, field?: string): SavedSource {
    return found(this.sources.get(folded(name)), "stream or table", name, field);
  }

  view(name: string): SavedView {
    return found(this.views.get(folded(name)), "view", name);
  }

  zone(name: string, field?: string): SavedZone {
    return found(this.zones.get(name.normalize("NFC")), "zone", name, field);
  }

  /** Call it in a turn, before adding one. */
  checkRoom(kind: keyof typeof MOST_SAVED): void {
    if (this[kind].size < MOST_SAVED[kind]) return;
    throw new Problem("too-many", `there are already ${MOST_SAVED[kind]} ${kind}; delete one first`, {
      retryAfterS: 60,
    });
  }

  #addSource(request: SourceRequest): Promise<boolean> {
    return this.turns.take(async () => {
      const { topic, ...existing } = this.sources.get(folded(request.name)) ?? {};
      if (topic !== undefined && digestOf(existing) === digestOf(request)) return false;
      this.#checkFree(request.name);
      this.checkRoom("sources");
      checkColumns(request);
      await this.sources.put(folded(request.name), { ...request, topic: `rows-${this.#notebook.nextName}` });
      return true;
    });
  }

  /** For the holder. */
  addView(view: View, outline: () => Promise<Outline>): Promise<boolean> {
    return this.turns.take(async () => {
      if (this.views.get(folded(view.name))?.cql === view.cql) return false;
      this.#checkFree(view.name);
      this.checkRoom("views");
      await this.views.put(folded(view.name), { ...view, ...(await outline()) });
      return true;
    });
  }

  /** False if it took the place of another. */
  saveZone({ name: given, geometry }: ZoneRequest): Promise<boolean> {
    return this.turns.take(async () => {
      const name = given.normalize("NFC");
      const before = this.zones.get(name);
      if (!before) this.checkRoom("zones");
      if (digestOf(before?.geometry ?? null) !== digestOf(geometry)) {
        await this.zones.put(name, { name, geometry, savedAt: this.#notebook.next.knownAt });
      }
      return !before;
    });
  }

  deleteZone(name: string): Promise<SavedZone> {
    return this.turns.take(async () => {
      const zone = this.zone(name);
      await this.zones.delete(zone.name);
      return zone;
    });
  }

  #deleteSource(name: string): Promise<SavedSource> {
    return this.turns.take(() => this.#deleteUnused(this.sources, this.source(name)));
  }

  #deleteView(name: string): Promise<SavedView> {
    return this.turns.take(() => this.#deleteUnused(this.views, this.view(name)));
  }

  async #deleteUnused<Item extends { name: string }>(shelf: Shelf<Item>, item: Item): Promise<Item> {
    const key = folded(item.name);
    const reads = ({ uses }: Outline) => uses.some((name) => folded(name) === key);
    const [query, view] = [this.queries.list().find(reads), this.views.list().find(reads)];
    const reader = query ? `the query "${query.id}"` : view && `the view "${view.name}"`;
    if (reader) throw new Problem("in-use", `id: ${reader} reads "${item.name}"; delete that first`);
    await shelf.delete(key);
    return item;
  }

  #checkFree(name: string): void {
    const taken = this.catalog.find((source) => folded(source.name) === folded(name));
    if (!taken) return;
    const advice = taken.origin === "built-in" ? "is built in" : "is already defined in another way; delete it first";
    throw new Problem("id-conflict", `name: "${taken.name}" ${advice}`);
  }
}
