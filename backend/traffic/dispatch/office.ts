import type { RouteFinder } from "../../../routing/search/routes.ts";
import type { Network, Situation } from "../../trips/situation.ts";
import type { Trip } from "../../trips/trip.ts";
import type { Clock } from "../clock.ts";
import type { RoutingPool } from "../drafts/routing-pool.ts";
import type { Duty } from "../duty.ts";
import type { Lookout } from "../forecast/lookout.ts";
import type { Journal } from "../journal.ts";
import { Leases } from "../leases.ts";
import type { Revision, Store } from "../log.ts";

export interface DispatcherParts {
  journal: Journal;
  store: Store;
  network: Network;
  router: RouteFinder;
  clock: Clock;
  /** How far the CTI trails the clock. */
  graceMs: number;
  /** Without it, plans are made for empty roads and stand until a report comes. */
  lookout?: Lookout;
  /** Without it, batches are routed in this thread alone, to the same effect. */
  pool?: RoutingPool;
  /** Default: this process is alone, and does all that falls due. */
  duty?: Duty;
}

/** What all of the dispatcher's jobs share: the time, what a decision goes by, and the way to write one down. */
export class Office {
  readonly parts: DispatcherParts;
  readonly leases: Leases;

  constructor(parts: DispatcherParts) {
    this.parts = parts;
    this.leases = new Leases(parts.journal.live, () => this.now);
  }

  get now(): number {
    return Math.max(this.parts.clock.read(), this.parts.journal.live.mark.knownAt);
  }

  situation(now = this.now): Situation {
    const { network, router, journal, lookout } = this.parts;
    return { network, router, now, cti: journal.live.mark.cti, outlook: lookout?.forecast };
  }

  write(trip: Trip, previous?: Revision, onDuty = false): void {
    const { journal } = this.parts;
    const position = journal.live.mark.position + 1;
    const bookedPosition = previous?.bookedPosition ?? position;
    journal.append({ position, knownAt: trip.knownAt, cti: journal.live.mark.cti, trip, bookedPosition }, onDuty);
  }
}
