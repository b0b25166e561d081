import { localClock } from "../../routing/graph/local-time.ts";
import { stopsCsv } from "../formats/exports/stops.ts";
import { MOST_EXPORT_DAYS } from "../protocol/exports.ts";
import { Problem } from "../protocol/problem.ts";
import { Trip } from "../protocol/trips.ts";
import { writeTime } from "../protocol/values.ts";
import {
  AdoptionRequest,
  Board,
  FleetQuery,
  FleetStops,
  FleetVehicle,
  NewPairing,
  Shift,
  ShiftQuery,
  StopExportQuery,
  StopsQuery,
  VehicleRequest,
  VehicleTripRequest,
} from "../protocol/vehicles.ts";
import { driverOf } from "../traffic/forecast/drivers.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { endOfDay, endOfShift, startOfDay } from "../traffic/vehicles/days.ts";
import type { Garage } from "../traffic/vehicles/garage.ts";
import type { Identity } from "../traffic/vehicles/identity.ts";
import { ownerOfFleet } from "../trips/owner.ts";
import type { Caller } from "./access/caller.ts";
import type { Pairings } from "./access/pairings.ts";
import { Created, endpoint, streamingEndpoint, type Call, type Endpoint } from "./endpoint.ts";
import { inChunks } from "./export-endpoints.ts";
import { stopsShown } from "./stop-view.ts";
import { Streamed } from "./streamed.ts";
import { checkRange } from "./time-range.ts";
import { detailsOf, summaryOf } from "./trip-view.ts";
import { legsShown, unknownTrackers, vehicleShown, type FleetViewing } from "./vehicle-view.ts";

/** A trip may be booked 30 days ahead, and last for two. */
export const MOST_SHIFT_DAYS = 33;

type FleetCall = Call<{ fleet?: string }, unknown>;

/** Whose vehicles a request is about. For an operator who names no fleet it is undefined. */
function ownerOf({ owner, role }: Caller, fleet?: string): string | undefined {
  const named = ownerOfFleet(fleet);
  if (named !== undefined && named !== owner && (owner !== undefined || role === "phone"))
    throw new Problem("forbidden", "fleet: this key is for its own fleet's vehicles alone");
  return owner ?? named;
}

function vehicleIn({ id, caller, query }: FleetCall): Identity {
  if (caller.vehicle !== undefined && caller.vehicle !== id)
    throw new Problem("forbidden", "id: this phone is paired with another vehicle");
  return { id, owner: ownerOf(caller, query.fleet) };
}

export function vehicleEndpoints(
  { atlas, dispatcher, journal }: Traffic,
  garage: Garage,
  pairings: Pairings,
): Endpoint[] {
  const { register, contacts } = garage;
  const local = localClock(atlas.roads.timeZone);
  const collator = new Intl.Collator("en", { numeric: true });
  const byId = (a: { id: string }, b: { id: string }) => collator.compare(a.id, b.id);
  function viewing({ acceptLanguage }: FleetCall): FleetViewing {
    const { now } = dispatcher;
    return { atlas, now, acceptLanguage, garage, pairings, endOfShift: endOfShift(now, local) };
  }

  /** A route that changes a vehicle, and answers with it. */
  const changing =
    <Body>(change: (vehicle: Identity, body: Body) => Promise<void>) =>
    async (call: Call<{ fleet?: string }, Body>) => {
      await change(vehicleIn(call), call.body);
      const heard = await garage.heard(vehicleIn(call).owner);
      return journal.answer(() => vehicleShown(vehicleIn(call), viewing(call), heard));
    };
  function known(vehicle: Identity): Identity {
    if (!garage.isKnown(vehicle)) throw new Problem("not-found", `id: there is no vehicle "${vehicle.id}"`);
    return vehicle;
  }

  const one = "/v1/vehicles/:id";
  const [query, answer] = [FleetQuery, FleetVehicle];
  return [
    endpoint(
      { method: "get", path: "/v1/vehicles", summary: "The vehicles now, and unknown trackers", query, answer: Board },
      async (call) => {
        const owner = ownerOf(call.caller, call.query.fleet);
        const heard = await garage.heard(owner);
        const isWanted = (vehicle: Identity) => owner === undefined || vehicle.owner === owner;
        return journal.answer(() => {
          const view = viewing(call);
          const vehicles = garage.vehicles().filter(isWanted).sort(byId);
          return {
            at: writeTime(view.now),
            vehicles: vehicles.map((vehicle) => vehicleShown(vehicle, view, heard)),
            trackers: unknownTrackers(garage, isWanted, heard).sort(byId),
          };
        });
      },
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/stops",
        summary: "Find stops of the rounds that are not over, or the late ones",
        query: StopsQuery,
        answer: FleetStops,
      },
      (call) => {
        const owner = ownerOf(call.caller, call.query.fleet);
        const isWanted = (vehicle: Identity) => owner === undefined || vehicle.owner === owner;
        return journal.answer(() => stopsShown(garage.vehicles().filter(isWanted), call.query, viewing(call)));
      },
    ),
    endpoint(
      { method: "put", path: one, summary: "Add a vehicle, or describe it anew", query, body: VehicleRequest, answer },
      changing((vehicle, details) => register.save(vehicle, details)),
    ),
    endpoint(
      {
        method: "put",
        path: `${one}/tracker`,
        summary: "Adopt a tracker, whose positions are then the vehicle's",
        query,
        body: AdoptionRequest,
        answer,
      },
      changing((vehicle, { tracker }) => register.adopt(vehicle, tracker)),
    ),
    endpoint(
      { method: "delete", path: `${one}/tracker`, summary: "Release a vehicle's tracker", query, answer },
      changing((vehicle) => register.release(known(vehicle))),
    ),
    endpoint(
      {
        method: "post",
        path: `${one}/pairing`,
        summary: "Make the link that pairs a phone with a vehicle, and end the last one",
        query,
        answer: NewPairing,
      },
      async (call) => {
        const [vehicle, { now }] = [vehicleIn(call), dispatcher];
        await register.keep(vehicle);
        const token = await pairings.make(vehicle, call.caller, now);
        // After the #, the token is in no request for the page, and so in no log.
        return { token, url: `${call.origin}/drive/#key=${token}`, pairedAt: writeTime(now) };
      },
    ),
    endpoint(
      { method: "delete", path: `${one}/pairing`, summary: "Unpair a vehicle's phone", query, answer },
      changing((vehicle) => pairings.revoke(known(vehicle))),
    ),
    endpoint(
      {
        method: "post",
        path: `${one}/trips`,
        summary: "Book a trip for a vehicle, with its class and size, as its fleet's",
        query,
        body: VehicleTripRequest,
        answer: Trip,
        creates: true,
      },
      async (call) => {
        const vehicle = vehicleIn(call);
        const { owner, name, ...traits } = { ...vehicle, ...register.get(vehicle) };
        const { trip, created } = await dispatcher.book({ ...call.body, vehicle: traits, ...(owner && { owner }) });
        const details = detailsOf(trip, viewing(call));
        return created ? new Created(`/v1/trips/${encodeURIComponent(trip.id)}`, details) : details;
      },
    ),
    endpoint(
      { method: "get", path: `${one}/shift`, summary: "A vehicle's trips of today", query: ShiftQuery, answer: Shift },
      async (call) => {
        const [vehicle, view] = [vehicleIn(call), viewing(call)];
        const { from = startOfDay(view.now, local), to = view.endOfShift, detail } = call.query;
        checkRange(from, to, MOST_SHIFT_DAYS);
        if (call.caller.role === "phone") contacts.hear("phone", vehicle);
        const trips = (await garage.shiftOf(vehicle, from, to)).map((trip) => {
          // Nobody needs directions for a trip that is over.
          const shown = (detail === "full" && trip.ended !== "arrived" ? detailsOf : summaryOf)(trip, view);
          return { ...shown, legs: legsShown(shown), seq: trip.seq };
        });
        return { vehicle: { id: vehicle.id, name: register.get(vehicle)?.name }, trips };
      },
    ),
    streamingEndpoint(
      {
        method: "get",
        path: "/v1/exports/stops.csv",
        summary: "Planned against actual for each stop, as CSV",
        query: StopExportQuery,
        produces: ["text/csv"],
      },
      (call) => {
        const { fleet, vehicle, decimal, from = startOfDay(dispatcher.now, local) } = call.query;
        const { to = endOfDay(from, local) } = call.query;
        const [owner, view] = [ownerOf(call.caller, fleet), viewing(call)];
        checkRange(from, to, MOST_EXPORT_DAYS);
        async function* rounds() {
          for await (const page of garage.trips({ from, to: to - 1, vehicle, owner })) {
            call.signal.throwIfAborted();
            // By its departure, so that a round that runs past midnight is in one day's file.
            for (const trip of page.filter((trip) => trip.plan.departAt >= from && !driverOf(trip))) {
              const { legs, ...summary } = summaryOf(trip, view);
              if (legs) yield { ...summary, legs };
            }
          }
        }
        const fileName = `forelane-${writeTime(local(from)).slice(0, 10)}-stops.csv`;
        return new Streamed("text/csv; charset=utf-8", inChunks(stopsCsv(rounds(), local, decimal)), { fileName });
      },
    ),
  ];
}
