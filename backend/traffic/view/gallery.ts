import type { View } from "../../protocol/view.ts";
import type { ImportDesk } from "../imports/desk.ts";
import { cursorOf } from "../log.ts";
import type { Traffic } from "../traffic.ts";
import { Sight } from "./sight.ts";
import { Sources } from "./sources.ts";
import { Studio } from "./studio.ts";
import { Viewer, type Screen, type ViewerParts } from "./viewer.ts";

const BEAT_MS = 1000;

/** All who are looking at the map. It wakes them together, once a second, so that they share each picture. */
export class Gallery {
  readonly #studio: Studio;
  readonly #parts: ViewerParts;
  readonly #viewers = new Set<Viewer>();
  #beat?: NodeJS.Timeout;

  constructor(traffic: Traffic, imports?: ImportDesk) {
    const { atlas, journal } = traffic;
    let incidents = journal.committed.position;
    journal.on("committed", (group) => {
      incidents = group.findLast(({ record }) => record.incident)?.record.position ?? incidents;
    });
    this.#studio = new Studio(traffic, new Sources(traffic, imports));
    journal.on("reduced", () => this.#studio.clear());
    this.#parts = {
      pictureOf: (view) => this.#studio.pictureOf(view),
      stamps: () => ({ cursor: cursorOf(journal.committed), incidents }),
      sight: new Sight(atlas),
      lengths: atlas,
    };
  }

  /** Gives the function by which a screen states its view. It must end by stating none. */
  admit(screen: Screen): (view: View | undefined) => void {
    const viewer = new Viewer(this.#parts, screen);
    return (view) => {
      viewer.look(view);
      if (view) {
        this.#viewers.add(viewer);
        if (!this.#beat) this.#awaitBeat();
      } else if (this.#viewers.delete(viewer) && this.#viewers.size === 0) {
        clearTimeout(this.#beat);
        this.#beat = undefined;
        this.#studio.clear();
      }
    };
  }

  /** Just after each second begins, since a timer may fire a little early. */
  #awaitBeat(): void {
    const beat = () => {
      for (const viewer of this.#viewers) viewer.wake();
      this.#awaitBeat();
    };
    this.#beat = setTimeout(beat, BEAT_MS + 5 - (Date.now() % BEAT_MS)).unref();
  }
}
