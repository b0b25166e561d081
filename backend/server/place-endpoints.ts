import { Places, PlacesQuery } from "../protocol/places.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { roundPosition } from "./trip-view.ts";

export function placeEndpoints(finder: { find(query: PlacesQuery): Promise<Places> }): Endpoint[] {
  return [
    endpoint(
      {
        method: "get",
        path: "/v1/places",
        summary: "Search the map's streets, addresses and places, or name a position",
        query: PlacesQuery,
        answer: Places,
      },
      async ({ query }) => {
        const { places, partial } = await finder.find(query);
        return { places: places.map((place) => ({ ...place, position: roundPosition(place.position) })), partial };
      },
    ),
  ];
}
