import { EventEmitter } from "node:events";
import { MOST_OPENED } from "../../../routing/graph/edits.ts";
import type { CorrectionEdit, CorrectionRequest } from "../../protocol/corrections.ts";
import { Problem } from "../../protocol/problem.ts";
import { digestOf } from "../../trips/declare.ts";
import type { Atlas } from "../atlas.ts";
import { SOLE_DUTY, type Duty } from "../duty.ts";
import type { Journal } from "../journal.ts";
import type { Notebook, Shelf } from "../notebook.ts";
import { Turns } from "../turns.ts";
import { byPrecedence, type Correction, type Shape } from "./correction.ts";
import { correctionOf, edited, openedFor, type Setting } from "./decide.ts";
import { Drawing } from "./edits.ts";
import type { Placement } from "./locate.ts";
import { directionsNeededBy, oneWaysAgainst, OPENINGS } from "./openings.ts";

const CORRECTIONS = "corrections";
export const MOST_CORRECTIONS = 5000;

interface Parts {
  journal: Journal;
  notebook: Notebook;
  atlas: Atlas;
  duty?: Duty;
}

/** Keeps the corrections in the log, and the atlas's roads in step with those that are committed. It emits `edited` when the roads have changed. */
export class CorrectionDesk extends EventEmitter<{ edited: [] }> {
  readonly make: (request: CorrectionRequest) => Promise<{ correction: Correction; created: boolean }>;
  readonly change: (id: string, edit: CorrectionEdit) => Promise<Correction>;
  readonly withdraw: (id: string) => Promise<Correction>;
  readonly #parts: Parts;
  readonly #shelf: Shelf<Correction>;
  readonly #openings: Shelf<Shape[]>;
  /** The shelves show a write only once it is committed, so the next one waits for that, at the holder. */
  readonly #turns = new Turns();
  #drawn?: { openings: number; drawing: Drawing };

  private constructor(parts: Parts, shelf: Shelf<Correction>, openings: Shelf<Shape[]>) {
    super();
    this.#parts = parts;
    this.#shelf = shelf;
    this.#openings = openings;
    const { duty = SOLE_DUTY } = parts;
    this.make = duty.atHolder("make-correction", this.#make.bind(this));
    this.change = duty.atHolder("change-correction", this.#change.bind(this));
    this.withdraw = duty.atHolder("withdraw-correction", this.#withdraw.bind(this));
    // A node that starts has every opening, also one whose correction never came. The others must have the same
    // edition of the map, or they could not go by its forecast.
    if (parts.journal.defers) openings.on("change", () => this.#editRoads());
    this.#editRoads();
    shelf.on("change", () => this.#editRoads());
  }

  static async open(parts: Parts): Promise<CorrectionDesk> {
    const openings = await parts.notebook.shelf<Shape[]>(OPENINGS);
    return new CorrectionDesk(parts, await parts.notebook.shelf<Correction>(CORRECTIONS), openings);
  }

  /** The last changed is last. */
  list(): Correction[] {
    return this.#shelf.list().sort(byPrecedence);
  }

  get(id: string): Correction {
    const correction = this.#shelf.get(id);
    if (!correction) throw new Problem("not-found", `id: there is no correction "${id}"`);
    return correction;
  }

  placementOf(correction: Correction): Placement {
    return this.#drawing.placementOf(correction);
  }

  #make(request: CorrectionRequest): Promise<{ correction: Correction; created: boolean }> {
    return this.#decide<{ correction: Correction; created: boolean }>((setting) => {
      const declaration = digestOf(request);
      const earlier = this.#shelf.get(request.id ?? declaration);
      if (earlier?.declaration === declaration && (request.id !== undefined || earlier.revision === 1))
        return { correction: earlier, created: false };
      if (earlier && request.id !== undefined)
        throw new Problem(
          "id-conflict",
          `id: correction "${earlier.id}" was made with another body; change it with PATCH`,
        );
      if (this.#shelf.size >= MOST_CORRECTIONS)
        throw new Problem("too-many", `there are ${MOST_CORRECTIONS} corrections already; withdraw some first`);
      // The one that this request once made has been changed since, and is another by now.
      const correction = {
        ...correctionOf(request, setting),
        ...(earlier && { id: digestOf([request, setting.position]) }),
      };
      return this.#write(correction) && { correction, created: true };
    });
  }

  #change(id: string, edit: CorrectionEdit): Promise<Correction> {
    return this.#decide((setting) => {
      const before = this.get(id);
      const after = edited(before, edit, setting);
      return after === before ? before : this.#write(after);
    });
  }

  #withdraw(id: string): Promise<Correction> {
    return this.#decide(() => {
      const correction = this.get(id);
      this.#parts.notebook.write({ topic: CORRECTIONS, key: id });
      return correction;
    });
  }

  /** A decision that gives nothing has only prepared itself, and is made again once that is committed. */
  #decide<Result>(decide: (setting: Setting) => Result | undefined): Promise<Result> {
    const { journal, notebook, atlas } = this.#parts;
    return this.#turns.take(async () => {
      for (;;) {
        const result = await journal.answer(() => decide({ atlas, ...notebook.next }));
        if (result !== undefined) return result;
      }
    });
  }

  /** Or, if it needs directions that are not in the log yet, only those: a cluster may commit two notes in any order. */
  #write(correction: Correction): Correction | undefined {
    const { notebook, atlas } = this.#parts;
    openedFor(correction, this.#drawing.opened, atlas.roads);
    const known = new Set(this.#openings.list().flatMap((shapes) => shapes.map(({ id }) => id)));
    // Those that this map has are noted too, since a newer one may lack them.
    const needed = directionsNeededBy(correction).filter(({ id }) => !known.has(id));
    if (needed.length > 0) return void notebook.write({ topic: OPENINGS, key: notebook.nextName, body: needed });
    notebook.write({ topic: CORRECTIONS, key: correction.id, body: correction });
    return correction;
  }

  get #drawing(): Drawing {
    const { roads } = this.#parts.atlas;
    const openings = this.#openings.size;
    if (this.#drawn?.openings !== openings || this.#drawn.drawing.opened.length < roads.edits.opened.length) {
      const noted = oneWaysAgainst(this.#openings.list().flat(), roads).slice(0, MOST_OPENED);
      // The store may have read further in the log than the shelf has.
      const opened = noted.length >= roads.edits.opened.length ? noted : roads.edits.opened;
      this.#drawn = { openings, drawing: new Drawing(roads, opened) };
    }
    return this.#drawn.drawing;
  }

  #editRoads(): void {
    const { roads } = this.#parts.atlas;
    const before = roads.edits;
    roads.edit(this.#drawing.editsOf(this.#shelf.list()));
    if (roads.edits !== before) this.emit("edited");
  }
}
