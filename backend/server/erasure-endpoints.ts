import { Erased, VehicleErasureQuery } from "../protocol/erasure.ts";
import { Problem } from "../protocol/problem.ts";
import type { Eraser } from "../traffic/privacy/eraser.ts";
import { ownerOfFleet } from "../trips/owner.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";

export function erasureEndpoints(eraser: Eraser): Endpoint[] {
  return [
    endpoint(
      { method: "delete", path: "/v1/trips/:id", summary: "Erase a trip, leaving only its counts", answer: Erased },
      ({ id, caller: { owner, trip } }) => eraser.eraseTrip(id, owner, owner === undefined && !trip),
    ),
    endpoint(
      {
        method: "delete",
        path: "/v1/vehicles/:id",
        summary: "Erase a vehicle and all its trips, leaving only their counts",
        query: VehicleErasureQuery,
        answer: Erased,
      },
      ({ id, query: { fleet }, caller }) => {
        const named = ownerOfFleet(fleet);
        if (named !== undefined && caller.owner !== undefined && named !== caller.owner) {
          throw new Problem("forbidden", "fleet: this key may erase only its own vehicles");
        }
        return eraser.eraseVehicle(id, caller.owner ?? named);
      },
    ),
  ];
}
