import type { Server } from "socket.io";
import { Pairings } from "../server/access/pairings.ts";
import { serveShifts } from "../server/shift-feed.ts";
import { vehicleEndpoints } from "../server/vehicle-endpoints.ts";
import type { Database } from "../storage/database.ts";
import { SqlVehicles } from "../storage/sql-vehicles.ts";
import type { History } from "../traffic/log.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { Garage } from "../traffic/vehicles/garage.ts";
import type { Identity } from "../traffic/vehicles/identity.ts";

/** The fleets' vehicles, and what the routes, the sockets and erasure each need of them. */
export async function startFleet(traffic: Traffic, store: History, database: Database, pairings: Pairings) {
  const garage = await Garage.open({ traffic, store, vehicles: new SqlVehicles(database) });
  return {
    garage,
    endpoints: vehicleEndpoints(traffic, garage, pairings),
    serve: (sockets: Server) => serveShifts(sockets, garage.rota, garage.contacts),
    eraseNotes: async (vehicle: Identity) => {
      await pairings.erase(vehicle);
      await garage.erase(vehicle, [Pairings.TOPIC]);
    },
  };
}
