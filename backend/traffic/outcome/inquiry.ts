import { crowdOfTrip, tripOfCrowd } from "../../protocol/crowd-prefix.ts";
import type { Outcome, OutcomeQuery } from "../../protocol/outcome.ts";
import { Problem } from "../../protocol/problem.ts";
import { writeTime } from "../../protocol/values.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { Steps, type Range } from "../insight/steps.ts";
import type { Look } from "../insight/viewpoint.ts";
import type { Traffic } from "../traffic.ts";
import { accountOf } from "./account.ts";
import { compareAccounts } from "./outcome.ts";
import { roadNames } from "./road-names.ts";

/** An event's first trips may have had no route. */
const FIRST_TRIPS_SOUGHT = 100;

type Parts = Pick<Traffic, "atlas" | "journal" | "dispatcher" | "trips">;
type Question = Omit<OutcomeQuery, "limit">;

async function startOfCrowd(crowd: string, { journal, trips }: Parts): Promise<number> {
  for (let number = 1; number <= FIRST_TRIPS_SOUGHT; number++) {
    const trip = await trips.find(tripOfCrowd(crowd, number), journal.live.mark);
    if (trip) return Math.floor(trip.plan.departAt / MINUTE_MS) * MINUTE_MS;
  }
  throw new Problem("not-found", `crowd: there is no crowd "${crowd}", or its trips are no longer kept`);
}

async function rangeOf({ crowd, ...asked }: Question, parts: Parts): Promise<Range> {
  const start = crowd === undefined ? undefined : await startOfCrowd(crowd, parts);
  const from = asked.from ?? start ?? Math.max(0, (asked.to ?? parts.dispatcher.now) - HOUR_MS);
  const to = asked.to ?? from + (start === undefined ? HOUR_MS : DAY_MS);
  if (to <= from) throw new Problem("invalid-request", `to: must be after from, ${writeTime(from)}`);
  if (to - from > DAY_MS) throw new Problem("invalid-request", `to: is over a day after from, ${writeTime(from)}`);
  return { from, to };
}

/** With all its roads. */
export async function outcomeOf(question: Question, parts: Parts, look: Look): Promise<Outcome> {
  const { atlas, journal, dispatcher } = parts;
  const { crowd, stepS } = question;
  const range = await rangeOf(question, parts);
  const knownAt = Math.min(question.knownAt ?? range.from, dispatcher.now);
  const { cti } = journal.live.mark;
  const roadOf = roadNames(atlas);
  const wanted = (id: string) => crowd === undefined || crowdOfTrip(id)?.crowd === crowd;
  const account = (side: string, at?: number) =>
    look({ about: side, ...{ crowd, range }, knownAt: at }, (view) => accountOf(view, range, wanted, roadOf));
  const accounts = { forecast: await account("forecast", knownAt), outcome: await account("outcome") };

  let { to } = range;
  if (crowd !== undefined && question.to === undefined) {
    const trips = [...accounts.forecast.trips.values(), ...accounts.outcome.trips.values()];
    const last = trips.reduce((latest, { plan }) => Math.max(latest, plan.arriveAt), range.from);
    to = Math.min(to, (Math.floor(last / MINUTE_MS) + 1) * MINUTE_MS);
  }
  return {
    crowd,
    from: writeTime(range.from),
    to: writeTime(to),
    knownAt: writeTime(knownAt),
    final: to <= cti,
    ...compareAccounts(accounts, new Steps({ from: range.from, to }, stepS * 1000), atlas, roadOf),
  };
}
