import { useMemo } from "preact/hooks";
import type { MapSegments, MapSummary } from "../../../backend/protocol/map.ts";
import type { Position } from "../../../backend/protocol/values.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { Network } from "../../map/network.ts";

export interface Town {
  summary: MapSummary;
  roads: MapSegments;
  network: Network;
  /** On a road, in the thick of them. The middle of the map's box may be at sea. */
  centre: Position;
}

function centreOf(network: Network, { lines }: MapSegments): Position {
  const [left, top, right, bottom] = network.coreOf([...lines.keys()], 0.4);
  const middle: [number, number] = [(left + right) / 2, (top + bottom) / 2];
  const street = network.nearest(middle, 1, (segment) => network.ranks[segment] > 0 && network.ranks[segment] < 4);
  const [lon, lat] = lines[street ?? 0];
  return [lon, lat];
}

/** Keeps trying until it has the map. */
export function useTown(): { town?: Town; failed: boolean } {
  const summary = useAnswer<MapSummary>("/v1/map");
  const roads = useAnswer<MapSegments>("/v1/map/segments");
  const town = useMemo(() => {
    if (!summary.answer || !roads.answer) return undefined;
    const network = new Network(roads.answer, summary.answer.drivingSide);
    return { summary: summary.answer, roads: roads.answer, network, centre: centreOf(network, roads.answer) };
  }, [summary.answer, roads.answer]);
  return { town, failed: Boolean(summary.failure ?? roads.failure) };
}
