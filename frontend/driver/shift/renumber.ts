import type { Trip } from "../../../backend/protocol/trips.ts";
import { get, post, tripPath } from "../../api/requests.ts";
import type { Letter } from "../drive/outbox.ts";
import { keyOfStop } from "./stops.ts";

/**
 * A report names its stop by an index, which the dispatcher may have changed while the letter waited. So the stop is
 * looked up again. Of one that has been taken off the round there is nothing to say.
 */
export async function postRenumbered({ path, body, trip: id, stop }: Letter): Promise<unknown> {
  if (id === undefined || stop === undefined) return post(path, body);
  const trip = await get<Trip>(tripPath(id));
  const leg = trip.legs?.findIndex((one) => keyOfStop(one) === stop) ?? -1;
  return leg < 0 ? trip : post(path, { ...body, leg });
}
