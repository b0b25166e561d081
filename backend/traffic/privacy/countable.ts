import type { Plan } from "../../trips/plan.ts";
import type { Revision, Store } from "../log.ts";
import type { Piece, PieceSelection } from "./remnant-store.ts";

/** All that counts in the store, a page at a time: each whole trip once, and each stay of the reduced ones once. */
export async function* countable(store: Store, selection: PieceSelection): AsyncIterable<(Revision | Piece)[]> {
  const leave = await store.remnants?.lock.read();
  try {
    const confirm = await store.remnants?.vigil();
    yield* store.select(selection);
    if (store.remnants) yield* store.remnants.pieces(selection);
    await confirm?.();
  } finally {
    leave?.();
  }
}

export const planOfCountable = (one: Revision | Piece): Plan => ("trip" in one ? one.trip.plan : one.plan);
