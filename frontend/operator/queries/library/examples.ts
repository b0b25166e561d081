import type { Position } from "../../../../backend/protocol/values.ts";
import type { View } from "../console-address.ts";
import { quoteText } from "../query-text.ts";

export interface Example {
  title: string;
  about: string;
  text: string;
  view?: View;
  /** It is meant to be saved as an alert. */
  alert?: true;
}

/** What the examples are about, taken from the map and its traffic. */
export interface Setting {
  /** A segment stands in for a road on a map that has no names. */
  place: { column: "road" | "segment"; name: string; centre: Position };
  /** A count that the place goes over now and then. */
  many: number;
  trip?: string;
  zone?: string;
}

export function examplesFor({ place, many, trip = "a-trip-id", zone }: Setting): Example[] {
  const { column, name, centre } = place;
  const there = `${column} = ${quoteText(name)}`;
  const point = `ST_Point(${centre.map((degrees) => degrees.toFixed(5)).join(", ")})`;
  const inside =
    zone === undefined
      ? `FROM vehicles v\nWHERE ST_DWithin(v.position, ${point}, 300)`
      : `FROM vehicles v, zones z\nWHERE z.name = ${quoteText(zone)}\n  AND ST_Within(v.position, z.geometry)`;
  const plan = {
    boxes: [
      { id: "all", kind: "source", name: "occupancy" },
      { id: "there", kind: "filter", where: there },
      { id: "count", kind: "aggregate", select: "count(*) AS cars" },
    ],
    arrows: [
      { from: "all", to: "there" },
      { from: "there", to: "count" },
    ],
  };

  return [
    {
      title: `Vehicles on ${name}`,
      about: "One count through past, present and future, corrected as plans change",
      text: `SELECT count(*) AS cars\nFROM occupancy\nWHERE ${there}`,
      view: "chart",
    },
    {
      title: `More than ${many} on ${name}`,
      about: "Save it as an alert, and the bell rings before it happens",
      text: `SELECT ${column}, count(*) AS cars\nFROM occupancy\nWHERE ${there}\nGROUP BY ${column}\nHAVING count(*) > ${many}`,
      alert: true,
    },
    {
      title: "The five busiest roads",
      about: "Move the time control to see the ranking change",
      text: "SELECT road, count(*) AS cars\nFROM occupancy\nWHERE road <> ''\nGROUP BY road\nORDER BY cars DESC\nLIMIT 5",
    },
    {
      title: "Trips that pass within 200 m of a vehicle",
      about: "Worked out from the plans, and so known in advance",
      text: `SELECT v.trip, v.position\nFROM vehicles v, vehicles ours\nWHERE ours.trip = ${quoteText(trip)}\n  AND v.trip <> ours.trip\n  AND ST_DWithin(v.position, ours.position, 200)`,
      view: "map",
    },
    {
      title:
        zone === undefined ? `Vehicles that come within 300 m of a point on ${name}` : `Vehicles that enter ${zone}`,
      about:
        zone === undefined ? "Draw a zone, and this example will use it" : "One element for each entry into the zone",
      text: `SELECT Istream(v.trip)\n${inside}`,
    },
    {
      title: "Vehicles in each zone",
      about: "Over all the zones that you have drawn",
      text: "SELECT z.name AS zone, count(*) AS cars\nFROM vehicles v, zones z\nWHERE ST_Within(v.position, z.geometry)\nGROUP BY z.name",
    },
    {
      title: "Reports in the last ten minutes",
      about: "A sliding window over a stream, counted by kind",
      text: "SELECT kind, count(*) AS reports\nFROM reports [RANGE 10 MINUTES]\nGROUP BY kind\nORDER BY reports DESC",
    },
    {
      title: "The worst delays",
      about: "From the forecast’s speeds",
      text: "SELECT road, round(delayS) AS delay, segment\nFROM speeds\nORDER BY delay DESC\nLIMIT 20",
      view: "map",
    },
    {
      title: "A plan of boxes and arrows",
      about: "The first example again, as JSON instead of CQL",
      text: `{\n${Object.entries(plan)
        .map(([key, items]) => `  "${key}": [\n${items.map((item) => `    ${JSON.stringify(item)}`).join(",\n")}\n  ]`)
        .join(",\n")}\n}`,
    },
  ];
}
