import type { Column, Source, Type } from "../../cql/catalog.ts";

const column = (name: string, type: Type, description?: string): Column => ({ name, type, description });
const trip = column("trip", "text", "The trip's id");
const vehicle = column("vehicle", "text", "The vehicle's id, if the trip gave one");
const segment = column("segment", "text", "The segment's id");
const road = column("road", "text", "The road's name, or an empty text");

export const BUILT_IN: readonly Source[] = [
  {
    name: "occupancy",
    kind: "relation",
    description: "A row for the time that a vehicle is on a segment",
    columns: [trip, segment, road],
  },
  {
    name: "vehicles",
    kind: "relation",
    description: "A row for the time that a vehicle is under way",
    columns: [trip, vehicle, column("position", "motion", "It moves as the plan says")],
  },
  {
    name: "trips",
    kind: "relation",
    description: "Each trip as it is believed to be, from its booking until an hour after its end",
    columns: [
      column("id", "text"),
      vehicle,
      column("status", "text", "planned, driving, stopped, arrived, cancelled or lost"),
      column("policy", "text"),
      column("revision", "number"),
      column("reason", "text", "Why the revision was made"),
      column("departAt", "time"),
      column("arriveAt", "time"),
      column("distanceM", "number"),
      column("start", "geometry"),
      column("destination", "geometry"),
    ],
  },
  {
    name: "reports",
    kind: "stream",
    description: "An element for each report that changed a trip",
    columns: [
      trip,
      vehicle,
      column(
        "kind",
        "text",
        "replan, off-route, progress, stopped, resumed, reached, done, skipped, arrived or cancelled",
      ),
      column("at", "time", "When it took effect"),
      column("laterS", "number", "How much later the trip now ends"),
      column("position", "geometry"),
    ],
  },
  {
    name: "speeds",
    kind: "relation",
    description:
      "The forecast for the next hour, by the minute, of the segments that are slowed. It has no stored past",
    columns: [segment, road, column("kmh", "number"), column("delayS", "number", "Beyond free flow")],
  },
  {
    name: "incidents",
    kind: "relation",
    description: "A row for each segment of an incident, while it lasts",
    columns: [
      column("id", "text"),
      segment,
      road,
      column("effect", "text", "closed, lanes, capacity or speed"),
      column("description", "text"),
    ],
  },
  {
    name: "segments",
    kind: "relation",
    description: "The map",
    columns: [
      column("id", "text"),
      road,
      column("class", "text", "OpenStreetMap's highway value"),
      column("lengthM", "number"),
      column("lanes", "number"),
      column("freeFlowKmh", "number"),
      column("capacityVph", "number"),
      column("geometry", "geometry"),
    ],
  },
  {
    name: "zones",
    kind: "relation",
    description: "The areas that have been saved by name",
    columns: [column("name", "text"), column("geometry", "geometry")],
  },
];
