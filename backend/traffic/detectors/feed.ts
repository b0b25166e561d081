import { KEPT_READINGS, type BackgroundModel } from "../background/model.ts";
import type { DetectorDesk } from "./desk.ts";
import { soundCounts, type Site } from "./posts.ts";
import type { Count, Serial } from "./reading-book.ts";

const isSame = (a: Count, b?: Count) => a.end === b?.end && a.count === b.count && a.kmh === b.kmh;

/**
 * Keeps the background model told of the sound readings of whole segments. A run shows itself to be stuck only once
 * it is long, so what was told of it until then is taken back. What it returns is to be called when the map changes.
 */
export function feedModel(desk: DetectorDesk, model: BackgroundModel): () => void {
  const told = new Map<string, Map<number, Count>>();
  const touched = new Set<Serial>();
  let [known, due] = [undefined as readonly Site[] | undefined, false];

  function tell(detector: string, sound: Count[]): void {
    const [before, now] = [told.get(detector), new Map(sound.map((one) => [one.start, one]))];
    const gone = [...(before?.keys() ?? [])].filter((start) => !now.has(start));
    const come = sound.filter((one) => !isSame(one, before?.get(one.start)));
    if (gone.length > 0) model.dropReadings(detector, gone);
    if (come.length > 0) model.addReadings(come.map((one) => ({ detector, ...one })));
    if (now.size > 0) told.set(detector, now);
    else told.delete(detector);
  }

  function catchUp(): void {
    const sites = desk.sites.filter(({ exit, checkOnly }) => exit === undefined && !checkOnly);
    const changed = known !== desk.sites;
    if (changed) {
      const ids = new Set(sites.map(({ id }) => id));
      for (const id of [...told.keys()].filter((one) => !ids.has(one))) tell(id, []);
      model.setDetectors(sites.map(({ id, segment }) => ({ id, segment })));
    }
    for (const site of sites) {
      if (changed || site.posts.some(({ detector }) => touched.has(detector.serial)))
        tell(site.id, soundCounts(site, (serial) => desk.book.recent(serial)).slice(-KEPT_READINGS));
    }
    [known, due] = [desk.sites, false];
    touched.clear();
  }

  // A commit may hold thousands of changes.
  function soon(serials: Serial[] = []): void {
    for (const serial of serials) touched.add(serial);
    if (!due) queueMicrotask(catchUp);
    due = true;
  }
  desk.on("change", soon);
  desk.book.on("change", soon);
  catchUp();
  return () => soon();
}
