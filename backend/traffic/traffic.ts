import type { RouteFinder } from "../../routing/search/routes.ts";
import type { Subscribe } from "../protocol/events.ts";
import type { Atlas } from "./atlas.ts";
import type { Clock } from "./clock.ts";
import { Dispatcher, unknownTrip } from "./dispatcher.ts";
import { IncidentDesk } from "./incidents/desk.ts";
import { Journal } from "./journal.ts";
import { LiveWindow } from "./live-window.ts";
import type { Store } from "./log.ts";
import { Occupancy } from "./occupancy.ts";
import { Subscriptions, type Subscription } from "./subscriptions.ts";
import { TripFinder } from "./trip-finder.ts";
import { watchCount, watchTrip } from "./watches.ts";

export interface TrafficParts {
  atlas: Atlas;
  router: RouteFinder;
  store: Store;
  clock: Clock;
  /** How far the CTI trails the clock. */
  graceMs: number;
}

/** A city's traffic, with no HTTP and no database of its own: commands go to `dispatcher`, and the rest answer. */
export interface Traffic {
  atlas: Atlas;
  clock: Clock;
  journal: Journal;
  dispatcher: Dispatcher;
  incidents: IncidentDesk;
  occupancy: Occupancy;
  trips: TripFinder;
  subscriptions: Subscriptions;
  subscribe(request: Subscribe): Promise<Subscription>;
}

/** Takes up where the store's log ends, and does the work that has fallen due since. */
export async function openTraffic({ atlas, router, store, clock, graceMs }: TrafficParts): Promise<Traffic> {
  const journal = new Journal(await LiveWindow.load(store), store);
  const dispatcher = new Dispatcher({ journal, store, network: atlas, router, clock, graceMs });
  const incidents = new IncidentDesk({ journal, store, atlas, clock });
  const occupancy = new Occupancy(journal, store, atlas);
  const trips = new TripFinder(journal, store, atlas);
  const subscriptions = new Subscriptions(journal, store, atlas);
  await dispatcher.tick();

  async function subscribe({ trip = "", after, ...topic }: Subscribe): Promise<Subscription> {
    const segments = atlas.segmentsOf(topic);
    if (segments) return subscriptions.open(watchCount(segments, occupancy), after);
    if (!(await trips.find(trip, journal.live.mark))) throw unknownTrip(trip);
    return subscriptions.open(watchTrip(trip, trips, atlas), after);
  }
  return { atlas, clock, journal, dispatcher, incidents, occupancy, trips, subscriptions, subscribe };
}
