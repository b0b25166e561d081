import { setTimeout } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { openMap } from "../../routing/load-map.ts";
import { EMPTY_GAZETTEER } from "../../routing/places/gazetteer.ts";
import { loadGazetteer } from "../../routing/places/load-gazetteer.ts";
import { PlaceSearch } from "../../routing/places/place-search.ts";
import { roadLabel } from "../protocol/road-label.ts";
import type { FromWorker, PlaceSource, ToWorker } from "./place-finder.ts";

const { map, patienceMs = 2000, ...source } = workerData as PlaceSource;
const { graph } = openMap(map);
const post = (message: FromWorker) => parentPort?.postMessage(message);

let whole: PlaceSearch | undefined;
let streetsOnly: PlaceSearch | undefined;
const reading = loadGazetteer(source)
  .then((gazetteer) => ([whole, streetsOnly] = [new PlaceSearch(graph, gazetteer), undefined]))
  .catch((error: Error) => post({ error }));
// A town is read in a moment, and then a whole answer is worth the wait.
const worthAnswering = Promise.race([reading, setTimeout(patienceMs)]);

parentPort?.on("message", ({ ticket, query: { q = "", near, at, limit } }: ToWorker) => {
  void worthAnswering.then(() => {
    const search = whole ?? (streetsOnly ??= new PlaceSearch(graph, EMPTY_GAZETTEER));
    const found = at ? search.at(at, limit ?? 1) : search.find(q, limit ?? 10, near);
    const places = found.map((place) => ({ ...place, name: roadLabel(place.name) }));
    post({ ticket, answer: { places, partial: whole ? undefined : true } });
  });
});
