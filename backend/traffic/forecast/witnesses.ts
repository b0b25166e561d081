import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MINUTE_MS } from "../../trips/trip.ts";

export const WITNESS_MS = 5 * MINUTE_MS;

interface Claim {
  driver: string | undefined;
  lostMs: number;
  at: number;
}

/** One driver's word makes no hold-up. It counts as far as somebody else has lately said the same of the segment. */
export class Witnesses {
  /** The latest claim, and the latest that another made. */
  readonly #claims = new Map<SegmentIndex, Claim[]>();

  /** How much of a claim is believed. One that is not a driver's is believed whole. */
  hear(segment: SegmentIndex, claim: Claim): number {
    const other = this.#claims.get(segment)?.find(({ driver }) => driver !== claim.driver);
    this.#claims.set(segment, other ? [claim, other] : [claim]);
    if (claim.driver === undefined) return claim.lostMs;
    return other && Math.abs(claim.at - other.at) <= WITNESS_MS ? Math.min(claim.lostMs, other.lostMs) : 0;
  }
}
