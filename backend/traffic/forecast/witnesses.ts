import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import { Buckets } from "../buckets.ts";

export const WITNESS_MS = 5 * MINUTE_MS;
/** How often the same two drivers may bear each other out. In a real jam there are others to do so. */
export const ONE_PAIR = { perS: 1 / 3600, burst: 3 };

interface Claim {
  driver: string | undefined;
  lostMs: number;
  at: number;
}

/** One driver's word makes no hold-up. It counts as far as somebody else has lately said the same of the segment. */
export class Witnesses {
  /** The latest claim, and the latest that another made. */
  readonly #claims = new Map<SegmentIndex, Claim[]>();
  readonly #pairs = new Buckets();

  /** How much of a claim is believed. One that is not a driver's is believed whole. */
  hear(segment: SegmentIndex, claim: Claim): number {
    const other = this.#claims.get(segment)?.find(({ driver }) => driver !== claim.driver);
    this.#claims.set(segment, other ? [claim, other] : [claim]);
    if (claim.driver === undefined) return claim.lostMs;
    if (!other || Math.abs(claim.at - other.at) > WITNESS_MS) return 0;
    const pair = other.driver && [claim.driver, other.driver].sort().join(" ");
    return pair && this.#pairs.take(pair, ONE_PAIR, 1, claim.at) > 0 ? 0 : Math.min(claim.lostMs, other.lostMs);
  }
}
