import type { FrameHeader, View } from "../../protocol/view.ts";
import type { Traffic } from "../traffic.ts";
import { forecastDelaysOf, loadsOf, plannedDelaysOf } from "./measures.ts";
import { Scene } from "./scene.ts";
import { Shelf } from "./shelf.ts";
import type { SourceName, Sources } from "./sources.ts";
import { Windows } from "./windows.ts";

const MOST_SCENES = 12;

/** The whole map as a view asks for it, before it is cut to that view's box. */
export interface Picture extends Pick<FrameHeader, "at" | "finalUntil" | "vehicles" | "believed"> {
  /** Two pictures with one key have the same values and vehicles. */
  key: string;
  values: Int16Array;
  scene: Scene;
}

/** Makes the pictures, each once for all who look at it. */
export class Studio {
  readonly #traffic: Traffic;
  readonly #sources: Sources;
  readonly #windows = new Windows();
  readonly #scenes = new Shelf<Scene>({ most: MOST_SCENES });
  readonly #values = new Shelf<Int16Array>({ most: MOST_SCENES });

  constructor(traffic: Traffic, sources: Sources) {
    this.#traffic = traffic;
    this.#sources = sources;
  }

  async pictureOf(view: View): Promise<Picture> {
    const { atlas, clock, dispatcher, lookout } = this.#traffic;
    const { forecast } = lookout;
    // To the second, so that live viewers share an instant.
    const now = clock.manual ? dispatcher.now : Math.floor(dispatcher.now / 1000) * 1000;
    const { at = now, measure, rate } = view;
    const [shown, happened] = await Promise.all([
      this.#sceneOf(view, at, rate),
      view.difference ? this.#sceneOf({}, at, rate) : undefined,
    ]);
    const { scene, finalUntil } = shown;
    const picture = async (key: string, make: () => Int16Array) => {
      const values = await this.#values.get(key, () => Promise.resolve(make()));
      return { key, values, scene, at, finalUntil, vehicles: scene.plans.length };
    };

    if (happened) {
      const subtract = () => happened.scene.counts.map((count, segment) => count - scene.counts[segment]);
      const difference = await picture(`${happened.key} less ${shown.key}`, subtract);
      return {
        ...difference,
        scene: happened.scene,
        vehicles: happened.scene.plans.length,
        believed: scene.plans.length,
      };
    }
    if (measure === "count") return picture(shown.key, () => scene.counts);
    if (measure === "load")
      return picture(`${shown.key} load ${forecast.conditions.weight}`, () => loadsOf(scene, atlas, forecast));
    // Speeds that are fed in change the forecast and not the log, so such a picture lasts a second.
    return shown.present && at >= now
      ? picture(`${shown.key} forecast ${Math.floor(Date.now() / 1000)}`, () =>
          forecastDelaysOf(scene, atlas, forecast),
        )
      : picture(`${shown.key} delay`, () => plannedDelaysOf(scene, atlas, forecast));
  }

  /** Gives back the memory, when nobody is looking. */
  clear(): void {
    for (const held of [this.#windows, this.#scenes, this.#values]) held.clear();
  }

  #sceneOf(name: SourceName, at: number, rate: number) {
    return this.#sources.ask(name, async (source) => {
      const key = `${source.keyUntil(at + 1)} ${at}`;
      const making = this.#scenes.get(
        key,
        async () => new Scene(at, await this.#windows.around(source, at), this.#traffic.atlas.segmentCount),
      );
      if (rate > 0) this.#windows.readAhead(source, at);
      return { key, scene: await making, finalUntil: source.finalUntil, present: source.present };
    });
  }
}
