/**
 * A run's cursors mean nothing to another node's run of the same query, whose reset would begin at the present. So in
 * a cluster a cursor also says the last CTI that its subscriber had, and the reset begins there.
 */
import type { Delivery } from "../protocol/events.ts";
import { DAY_MS } from "../trips/trip.ts";

/** As for the other subscriptions, since catching up reads all that was missed. */
const LONGEST_ABSENCE_MS = DAY_MS;

export interface Readings {
  /** The node's own run of the query. */
  follow(after: string | undefined): Promise<AsyncIterable<Delivery>>;
  /** A run for this subscriber alone, which begins in the past. */
  since(from: number): Promise<AsyncIterable<Delivery>>;
  /** The log's. */
  cti(): number;
}

function ctiOf({ events }: Delivery): number | undefined {
  const last = events.at(-1);
  return last?.kind === "cti" ? Date.parse(last.time) : undefined;
}

export async function resumable(
  readings: Readings,
  { after, from }: { after?: string; from?: number },
  signal: AbortSignal,
): Promise<AsyncIterable<Delivery>> {
  const [, cursor = after, told] = /^(.*)\.([\da-z]{1,10})$/.exec(after ?? "") ?? ([] as undefined[]);
  let had = from ?? (told ? parseInt(told, 36) : undefined);
  const marked = (delivery: Delivery): Delivery => {
    had = ctiOf(delivery) ?? had;
    return had === undefined
      ? delivery
      : { ...delivery, cursor: `${delivery.cursor}.${Math.max(0, had).toString(36)}` };
  };
  const opened = await (from === undefined ? readings.follow(cursor) : readings.since(from));

  /** A reset leaves no gap if nothing has become final since. */
  async function* unlessGap(): AsyncGenerator<Delivery, number | undefined> {
    let since = from === undefined && had !== undefined && had >= readings.cti() - LONGEST_ABSENCE_MS ? had : undefined;
    for await (const delivery of opened) {
      if (since !== undefined && delivery.reset && (ctiOf(delivery) ?? Infinity) > since) return since;
      since = undefined;
      yield marked(delivery);
    }
    return undefined;
  }

  return (async function* () {
    const since = yield* unlessGap();
    if (since === undefined || signal.aborted) return;
    let [isFirst, last] = [true, ""];
    for await (const delivery of await readings.since(since)) {
      // An erasure ends such a run, while the query goes on.
      if (delivery.stopped?.kind === "suspended") break;
      yield marked(isFirst ? { ...delivery, reset: true } : delivery);
      if (delivery.stopped) return;
      [isFirst, last] = [false, delivery.cursor];
    }
    if (!(signal.aborted as boolean)) for await (const delivery of await readings.follow(last)) yield marked(delivery);
  })();
}
