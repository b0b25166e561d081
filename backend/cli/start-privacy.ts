import type { Logger } from "pino";
import type { Queries } from "../queries/queries.ts";
import type { Endpoint } from "../server/endpoint.ts";
import { erasureEndpoints } from "../server/erasure-endpoints.ts";
import type { SqlStore } from "../storage/sql-store.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import { Eraser, type PrivacyParts } from "../traffic/privacy/eraser.ts";
import { Retention } from "../traffic/privacy/retention.ts";
import type { Rewriter } from "../traffic/privacy/rewriter.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { MINUTE_MS } from "../trips/trip.ts";
import { DEFAULT_RETENTION_DAYS, type ServeOptions } from "./serve-options.ts";

/** Time enough to stop a server that was started without the flag by mistake. */
const FIRST_SWEEP_MS = MINUTE_MS;
/** The more trips fall due together, the more share each row of counts. */
const SWEEP_EVERY_MS = 10 * MINUTE_MS;

interface Served {
  traffic: Traffic;
  store: SqlStore;
  imports: ImportDesk;
  queries: Queries;
  fleet?: Pick<PrivacyParts, "eraseNotes">;
  rewriter?: Rewriter;
}

/** Starts retention, and gives the routes that erase. */
export async function startPrivacy(
  { traffic, store, imports, queries, fleet, rewriter }: Served,
  { retentionDays: days = DEFAULT_RETENTION_DAYS }: ServeOptions,
  log: Logger,
  defer: (step: () => unknown) => void,
): Promise<Endpoint[]> {
  const restartQueries = () => queries.link.restart();
  if (rewriter) rewriter.restartQueries = restartQueries;
  const parts = { ...traffic, remnants: store.remnants, imports, rewriter, restartQueries };
  const endpoints = erasureEndpoints(new Eraser({ ...parts, eraseNotes: fleet?.eraseNotes }));
  if (days === Infinity) {
    console.log("Retention: trips are kept for ever");
    return endpoints;
  }

  const retention = new Retention(parts, days);
  const { clock, dispatcher, journal } = traffic;
  console.log(`Retention: trips are reduced to counts ${days} ${days === 1 ? "day" : "days"} after they end`);
  if (await retention.isDue()) {
    console.warn(
      `The store has trips older than that. They are reduced for good ${clock.manual ? "when the clock is next set" : "in a minute"}; ` +
        "to keep them, stop now and start with --retention-days forever.",
    );
  }
  const sweep = async () => {
    const trips = await retention.sweep();
    if (trips > 0) log.info({ trips }, "Trips were reduced to counts");
  };
  dispatcher.afterClockSet = sweep;

  let timer: NodeJS.Timeout | undefined;
  const sweepIn = (ms: number) => {
    const work = async () => {
      if (!clock.manual && journal.writable)
        await sweep().catch((err: unknown) => log.error({ err }, "Retention failed"));
      sweepIn(SWEEP_EVERY_MS);
    };
    timer = setTimeout(() => void work(), ms).unref();
  };
  sweepIn(FIRST_SWEEP_MS);
  defer(() => retention.close().then(() => clearTimeout(timer)));
  return endpoints;
}
