import { RevokedShare, Share, SharedArrival, ShareRequest } from "../protocol/shares.ts";
import { writeTime } from "../protocol/values.ts";
import type { ArrivalLinks } from "../traffic/arrival-links.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { endOf, splitAtTime, standing } from "../trips/stretches.ts";
import { statusAt } from "../trips/trip.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";
import { lineOf } from "./trip-view.ts";

export function shareEndpoints({ atlas, dispatcher }: Traffic, links: ArrivalLinks): Endpoint[] {
  const one = "/v1/shares/:id";
  return [
    endpoint(
      {
        method: "post",
        path: "/v1/trips/:id/shares",
        summary: "Make a link that shows a trip's arrival, until it expires",
        body: ShareRequest,
        answer: Share,
        creates: true,
      },
      async ({ id, body }) => {
        const { token, expiresAt } = await links.make(id, body.expiresInS);
        // After the #, the token is left out of the Referer header and of the request for the page.
        const share = { token, url: `/drive/arrival#${token}`, expiresAt: writeTime(expiresAt) };
        return new Created(`/v1/shares/${token}`, share);
      },
    ),
    endpoint(
      { method: "get", path: one, summary: "What an arrival link shows; the id is its token", answer: SharedArrival },
      async ({ id }) => {
        const { trip, expiresAt } = await links.follow(id);
        const { now } = dispatcher;
        const drive = trip.plan.drive(atlas);
        const [, ahead] = splitAtTime(drive, now);
        const coordinates = lineOf(ahead.length > 0 ? ahead : [standing(endOf(drive), now, now)], atlas);
        return {
          status: statusAt(trip, now),
          arriveAt: writeTime(trip.plan.arriveAt),
          position: coordinates[0],
          destination: trip.controls.destination,
          geometry: { type: "LineString" as const, coordinates },
          expiresAt: writeTime(expiresAt),
        };
      },
    ),
    endpoint(
      { method: "delete", path: one, summary: "Revoke an arrival link; the id is its token", answer: RevokedShare },
      ({ id }) => links.revoke(id).then(() => ({ revoked: true as const })),
    ),
  ];
}
