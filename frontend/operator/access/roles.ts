import type { Role } from "../../../backend/protocol/keys.ts";

export const ROLES: Record<Role, { name: string; may: string }> = {
  viewer: { name: "Viewer", may: "Sees the map and totals, with small counts hidden, and no trips." },
  operator: { name: "Operator", may: "Sees every trip, closes roads, imports, exports and runs queries." },
  admin: { name: "Administrator", may: "Does all that an operator does, and makes and revokes keys." },
  driver: { name: "Driver", may: "Uses the driver's app, and sees only that driver's trips." },
  fleet: { name: "Fleet", may: "Books, follows and exports the trips of one fleet, on the fleet page." },
  tiles: { name: "Map tiles", may: "Reads the vector tiles by their address, with small counts hidden." },
  osrm: { name: "OSRM client", may: "Asks for routes in OSRM's format, and books nothing." },
  tracker: { name: "GPS tracker", may: "Sends positions in the OsmAnd format, and reads nothing." },
  detector: { name: "Detector feed", may: "Sends detectors' counts and speeds, and reads nothing." },
};
