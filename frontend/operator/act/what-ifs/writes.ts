import type { SavedWhatIf } from "../../../../backend/protocol/saved-what-ifs.ts";

const MOST_IN_BATCH = 1000;

/**
 * The requests that make a what-if real, in the order in which a trial reads it. Each thing has an id that follows
 * from the what-if, so sending them again doubles nothing.
 */
export function writesOf({ serial, request }: SavedWhatIf, event: string): { path: string; body: object }[] {
  const { corrections, incidents, trips, crowds } = request;
  const named = <Body extends { id?: string }>(bodies: Body[]) =>
    bodies.map((body, index) => ({ ...body, id: body.id ?? `what-if-${serial}-${index + 1}` }));
  const batches = Array.from({ length: Math.ceil(trips.length / MOST_IN_BATCH) }, (_, batch) => ({
    trips: named(trips).slice(batch * MOST_IN_BATCH, (batch + 1) * MOST_IN_BATCH),
  }));
  return [
    ...named(corrections).map((body) => ({ path: "/v1/corrections", body })),
    ...named(incidents).map((body) => ({ path: "/v1/incidents", body })),
    ...batches.map((body) => ({ path: "/v1/trips/batch", body })),
    ...crowds.map((crowd, index) => ({
      path: "/v1/crowds?wait=false",
      body: { ...crowd, id: crowds.length > 1 ? `${event} ${index + 1}` : event },
    })),
  ];
}
