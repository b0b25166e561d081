import type { RouteFinder } from "../../routing/search/routes.ts";
import type { Subscribe } from "../protocol/events.ts";
import type { Atlas } from "./atlas.ts";
import { Background } from "./background/background.ts";
import type { Clock } from "./clock.ts";
import { CorrectionDesk } from "./corrections/desk.ts";
import { Dispatcher, unknownTrip } from "./dispatcher.ts";
import type { RoutingPool } from "./drafts/routing-pool.ts";
import { SOLE_DUTY, type Duty } from "./duty.ts";
import { IncidentDesk } from "./incidents/desk.ts";
import { Lookout } from "./forecast/lookout.ts";
import type { Documents } from "./forecast/memoir.ts";
import type { Engine } from "./forecast/pass.ts";
import { RenewingEngine } from "./forecast/renewing-engine.ts";
import { Journal } from "./journal.ts";
import { LiveWindow } from "./live-window.ts";
import type { Mark, Store } from "./log.ts";
import { Notebook } from "./notebook.ts";
import { Occupancy } from "./occupancy.ts";
import { Subscriptions, type Subscription } from "./subscriptions.ts";
import { TripFinder } from "./trip-finder.ts";
import { watchCount, watchTrip } from "./watches.ts";
import { Laboratory } from "./what-if/laboratory.ts";
import { SavedWhatIfs } from "./what-if/saved.ts";
import type { Announcer, Writer } from "./writer.ts";

export interface TrafficParts {
  atlas: Atlas;
  router: RouteFinder;
  store: Store;
  clock: Clock;
  /** How far the CTI trails the clock. */
  graceMs: number;
  /** Default: the forecast's passes run in this thread. */
  engine?: Engine;
  /** Where the forecast keeps what it learns. Default: nowhere. */
  documents?: Documents;
  /** The buffer of the loaded map, for what-if runs in a thread of their own. */
  map?: SharedArrayBuffer;
  /** Threads that help to route batches. */
  pool?: RoutingPool;
  /** For a node of a cluster. Default: this process alone writes the log, straight into the store. */
  cluster?: { duty: Duty; mark: Mark; writerFor: (journal: Announcer) => Writer };
}

/** A city's traffic, with no HTTP and no database of its own: commands go to `dispatcher`, and the rest answer. */
export interface Traffic {
  atlas: Atlas;
  clock: Clock;
  journal: Journal;
  notebook: Notebook;
  duty: Duty;
  dispatcher: Dispatcher;
  incidents: IncidentDesk;
  corrections: CorrectionDesk;
  lookout: Lookout;
  background: Background;
  laboratory: Laboratory;
  whatIfs: SavedWhatIfs;
  pool?: RoutingPool;
  occupancy: Occupancy;
  trips: TripFinder;
  subscriptions: Subscriptions;
  subscribe(request: Subscribe, leastCount?: number): Promise<Subscription>;
}

/** Takes up where the store's log ends, and does the work that has fallen due since. */
export async function openTraffic(parts: TrafficParts): Promise<Traffic> {
  const { atlas, router, store, clock, graceMs } = parts;
  const { engine = new RenewingEngine(atlas.roads), documents, map, pool } = parts;
  const { duty = SOLE_DUTY, mark, writerFor } = parts.cluster ?? {};
  const journal = new Journal(await LiveWindow.load(store, mark), store, writerFor);
  const incidents = new IncidentDesk({ journal, store, atlas, clock });
  const notebook: Notebook = new Notebook(journal, store, () => dispatcher.now);
  const corrections = await CorrectionDesk.open({ journal, notebook, atlas, duty });
  const lookout = await Lookout.open({ journal, atlas, engine, router, documents, duty });
  const dispatcher = new Dispatcher({ journal, store, network: atlas, router, clock, graceMs, lookout, pool, duty });
  const { knowledge } = lookout.forecast;
  const laboratory = new Laboratory({
    journal,
    atlas,
    router,
    knowledge,
    corrections,
    map,
    now: () => dispatcher.now,
    background: () => background.trialInput(),
  });
  const whatIfs = await SavedWhatIfs.open(journal, notebook, laboratory);
  const occupancy = new Occupancy(journal, store, atlas);
  const background = new Background({ atlas, clock, journal, lookout, occupancy });
  const trips = new TripFinder(journal, store, atlas);
  const subscriptions = new Subscriptions(journal, store, atlas);
  await dispatcher.start();

  async function subscribe({ trip = "", after, ...topic }: Subscribe, leastCount?: number): Promise<Subscription> {
    const segments = atlas.segmentsOf(topic);
    if (segments) return subscriptions.open(watchCount(segments, occupancy, leastCount), after);
    if (!(await trips.find(trip, journal.live.mark))) throw unknownTrip(trip);
    return subscriptions.open(watchTrip(trip, trips, atlas), after);
  }
  return {
    atlas,
    clock,
    journal,
    notebook,
    duty,
    dispatcher,
    incidents,
    corrections,
    lookout,
    background,
    laboratory,
    whatIfs,
    pool,
    occupancy,
    trips,
    subscriptions,
    subscribe,
  };
}
