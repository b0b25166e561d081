import { Atlas } from "../../../backend/traffic/atlas.ts";
import { Clock } from "../../../backend/traffic/clock.ts";
import { EMPTY_LOG } from "../../../backend/traffic/log.ts";
import { openTraffic } from "../../../backend/traffic/traffic.ts";

/** Enough of a store for trips that never leave the live window. */
const forgetfulStore = {
  append: async () => {},
  recover: async () => [],
  lastMark: async () => EMPTY_LOG,
  markAt: async () => undefined,
  revisions: async () => [],
  trips: async () => [],
  async *select() {},
};

/** A city in memory, whose clock shows `time.now`. */
export async function openCity({ graph, router }, now) {
  const time = { now };
  const clock = Clock.running(() => time.now);
  const traffic = await openTraffic({
    atlas: new Atlas(graph),
    router,
    store: forgetfulStore,
    clock,
    graceMs: 300_000,
  });
  return { traffic, time };
}
