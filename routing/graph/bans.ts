import { count, type Tally } from "../osm/extract.ts";
import type { Binding, Restriction } from "../osm/restriction-rules.ts";
import { segmentsLeaving, segmentsOfWay, turnAngle, wayIdOf } from "./network.ts";
import type { SegmentIndex } from "./roads.ts";
import type { Network } from "./tables.ts";

/** Segments that may not be driven one after another. */
export interface Ban extends Binding {
  path: SegmentIndex[];
}

/** Bounds the work that one mangled relation can cause. */
const MAX_STEPS = 2000;
const TYPICAL_ANGLES: Record<string, number | undefined> = { left: -90, right: 90, straight: 0, u: 180 };

/** Turns restrictions on OSM ways into bans on segments, and counts those that do not fit the map. */
export function bansOf(network: Network, restrictions: Restriction[], skipped: Tally): Ban[] {
  const bans: Ban[] = [];
  for (const restriction of restrictions) {
    const paths = pathsOf(network, restriction);
    if (paths.length === 0) {
      const ways = [...restriction.from, ...restriction.viaWays, ...restriction.to];
      const absent = ways.some((way) => segmentsOfWay(network, way).length === 0);
      count(skipped, absent ? "member is not a road of this map" : "members do not join");
      continue;
    }
    for (const { value, ...binding } of restriction.rules) {
      const meant = restriction.from.length * restriction.to.length > 1 ? paths : pathsMeant(network, paths, value);
      if (value.startsWith("no_")) bans.push(...meant.map((path) => ({ ...binding, path })));
      else bans.push(...deviationsFrom(network, meant, binding));
    }
  }
  return bans;
}

/** Every drive from a `from` way, through the via node or all the via ways, onto a `to` way. */
function pathsOf(network: Network, { from, viaNode, viaWays, to }: Restriction): SegmentIndex[][] {
  const { head, opposite } = network.segments;
  const paths: SegmentIndex[][] = [];
  let steps = 0;
  const extend = (path: SegmentIndex[]): void => {
    const last = path[path.length - 1];
    const passedAll = viaWays.every((way) => path.some((segment, i) => i > 0 && wayIdOf(network, segment) === way));
    for (const next of segmentsLeaving(network, head[last])) {
      const way = wayIdOf(network, next);
      if (passedAll && to.includes(way)) paths.push([...path, next]);
      else if (viaWays.includes(way) && next !== opposite[last] && !path.includes(next) && steps++ < MAX_STEPS) {
        extend([...path, next]);
      }
    }
  };
  for (const segment of from.flatMap((way) => segmentsOfWay(network, way))) {
    if (viaNode === undefined || network.junctions.nodeId[head[segment]] === viaNode) extend([segment]);
  }
  return paths;
}

/** A way that was not split at the via gives several paths. The sign's arrow then says which of them is meant. */
function pathsMeant(network: Network, paths: SegmentIndex[][], value: string): SegmentIndex[][] {
  const typical = TYPICAL_ANGLES[value.split("_")[1]];
  if (paths.length === 1 || typical === undefined) return paths;
  const errors = paths.map((path) => {
    const angle = path.slice(1).reduce((sum, segment, i) => sum + turnAngle(network, path[i], segment), 0);
    return Math.abs((typical === 180 ? Math.abs(angle) : angle) - typical);
  });
  return paths.filter((_, i) => errors[i] <= Math.min(...errors) + 45);
}

/** An `only_*` restriction bans leaving its path at any junction along it. */
function deviationsFrom(network: Network, paths: SegmentIndex[][], binding: Binding): Ban[] {
  const allowed = new Set(paths.flatMap((path) => path.map((_, i) => String(path.slice(0, i + 1)))));
  return paths.flatMap((path) => {
    // It cannot bind a vehicle that may not drive where it points.
    const classes = path.reduce((mask, segment) => mask & network.segments.classes[segment], binding.classes);
    return path.slice(0, -1).flatMap((segment, i) =>
      segmentsLeaving(network, network.segments.head[segment])
        .map((next) => ({ ...binding, classes, path: [...path.slice(0, i + 1), next] }))
        .filter((ban) => !allowed.has(String(ban.path))),
    );
  });
}
