import { iso } from "./times.ts";

/** A road event as version 4 has it: a closure from 08:00 to 18:00, unless told otherwise. */
export const roadEvent = (id, coordinates, { core, type = "LineString", ...properties } = {}) => ({
  id,
  type: "Feature",
  properties: {
    core_details: { event_type: "work-zone", data_source_id: "1", road_names: ["A1"], direction: "undefined", ...core },
    start_date: iso("08:00"),
    end_date: iso("18:00"),
    vehicle_impact: "all-lanes-closed",
    ...properties,
  },
  geometry: { type, coordinates },
});

export const feedOf = (features, publisher = "Town") => ({
  feed_info: { publisher, version: "4.2" },
  type: "FeatureCollection",
  features,
});
