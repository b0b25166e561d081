import type { Position } from "../../../routing/graph/geo.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { Conditions } from "../../../routing/search/costs.ts";
import type { Router } from "../../../routing/search/router.ts";
import type { Avoid } from "../../../routing/search/routes.ts";
import { OsrmError, type GeneralOptions } from "../../protocol/osrm.ts";
import type { Atlas } from "../../traffic/atlas.ts";
import { waitMsAt } from "../../trips/closures.ts";
import type { Outlook } from "../../trips/situation.ts";
import type { OsrmUrl } from "./url.ts";

export interface OsrmParts {
  graph: RoadGraph;
  router: Router;
  atlas: Atlas;
  /** The server's clock, in Unix milliseconds. */
  now: () => number;
  /** Default: the roads are empty and open. */
  outlook?: () => Outlook;
}

/** What all the services are asked. */
export interface Inquiry extends OsrmParts {
  coordinates: Position[];
  options: GeneralOptions;
  conditions: Conditions;
}

const EXCLUDABLE = new Map(Object.entries<keyof Avoid>({ toll: "tolls", motorway: "motorways", ferry: "ferries" }));

function avoidOf(classes: string[]): Avoid {
  const flagOf = (name: string) => {
    const flag = EXCLUDABLE.get(name);
    if (flag) return [flag, true] as const;
    throw new OsrmError("InvalidValue", `exclude: "${name}" is not one of ${[...EXCLUDABLE.keys()].join(", ")}`);
  };
  return Object.fromEntries(classes.filter((name) => name !== "none").map(flagOf));
}

export function inquiryOf(parts: OsrmParts, { coordinates, vehicle }: OsrmUrl, options: GeneralOptions): Inquiry {
  for (const name of ["bearings", "radiuses", "approaches", "hints"] as const) {
    const values = options[name];
    // `hints=` with nothing after it is how some clients say that they have none.
    if (!values || values.length === coordinates.length || (values.length === 1 && values[0] === undefined)) continue;
    throw new OsrmError("InvalidOptions", `${name}: ${values.length} given for ${coordinates.length} coordinates`);
  }
  if (options.bearings?.some((bearing) => bearing && (bearing.heading > 360 || bearing.range > 180))) {
    throw new OsrmError("InvalidOptions", "bearings: a bearing is at most 360, and its range at most 180");
  }
  if (options.radiuses?.some((radiusM = 0) => radiusM < 0)) {
    throw new OsrmError("InvalidOptions", "radiuses: must not be negative");
  }
  const [departAt, avoid] = [options.depart_at ?? parts.now(), avoidOf(options.exclude)];
  const outlook = parts.outlook?.();
  const traffic: Partial<Conditions> = {
    travelTime: outlook?.travelTime,
    turnShare: outlook?.turnShare,
    wait: outlook?.closures.size ? (segment, reachAt) => waitMsAt(segment, reachAt, { outlook }) : undefined,
  };
  return { ...parts, coordinates, options, conditions: { policy: "fastest", departAt, vehicle, avoid, ...traffic } };
}
