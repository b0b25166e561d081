/** The stops of a whole fleet, to find a delivery among them or those that are late. */
import type { z } from "zod";
import { wordsOf } from "../../routing/places/words.ts";
import type { FleetStops, StopsQuery } from "../protocol/vehicles.ts";
import type { Identity } from "../traffic/vehicles/identity.ts";
import { fleetOfOwner } from "../trips/owner.ts";
import { willBeLate, workOf, type FleetViewing } from "./vehicle-view.ts";

type Stop = ReturnType<typeof workOf>["stops"][number];

const searchable = new WeakMap<Stop, string>();

function textOf(stop: Stop, vehicle: Identity): string {
  const text = searchable.get(stop) ?? wordsOf([stop.name, stop.address, stop.reference, vehicle.id].join()).join(" ");
  searchable.set(stop, text);
  return ` ${text} `;
}

export function stopsShown(
  vehicles: Identity[],
  { q = "", only, limit }: z.output<typeof StopsQuery>,
  viewing: FleetViewing,
): FleetStops {
  // A word may be only begun, but van 1 is not van 12.
  const sought = wordsOf(q).map((word) => (/^\d\d?$/.test(word) ? ` ${word} ` : ` ${word}`));
  const all = vehicles.flatMap((vehicle) =>
    workOf(vehicle, viewing)
      .stops.filter((stop) => sought.every((word) => textOf(stop, vehicle).includes(word)))
      .map((stop) => ({ stop, vehicle })),
  );
  const groups = {
    late: all.filter(({ stop }) => willBeLate(stop)),
    "came-late": all.filter(({ stop }) => stop.state !== "ahead" && stop.lateS > 0),
  };
  const listed = only
    ? groups[only].sort((a, b) => b.stop.lateS - a.stop.lateS)
    : all.sort((a, b) => Number(a.stop.arriveAt > b.stop.arriveAt) - Number(a.stop.arriveAt < b.stop.arriveAt));
  return {
    counts: { all: all.length, late: groups.late.length, "came-late": groups["came-late"].length },
    stops: listed
      .slice(0, limit)
      .map(({ stop, vehicle }) => ({ ...stop, vehicle: vehicle.id, fleet: fleetOfOwner(vehicle.owner) })),
  };
}
