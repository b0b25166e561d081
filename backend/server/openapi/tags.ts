/** In the order of reading. `paths` are the first words of the routes; the last tag takes all the others. */
export const TAGS = [
  { name: "Trips", description: "Booking, reporting and reading", paths: "trips routes revisions deviations shares" },
  { name: "Occupancy", description: "How many are where, and when", paths: "occupancy roads fleet corridors" },
  { name: "Forecast", description: "Jams to come, and what-ifs", paths: "forecast what-if what-ifs crowds speeds" },
  { name: "Demand", description: "Undeclared traffic, detectors and flows", paths: "demand detectors readings flows" },
  { name: "Incidents", description: "Closures, and drivers' reports of them", paths: "incidents incident-reports" },
  {
    name: "Queries",
    description: "Continuous queries, and what they read",
    paths: "queries query-monitor catalog views sources zones",
  },
  { name: "Map", description: "Roads, corrections to them, and places", paths: "map segments corrections places" },
  { name: "Files", description: "Imports, exports and tiles", paths: "imports addresses datasets exports tiles" },
  { name: "Vehicles", description: "A fleet's vehicles, their phones and their shifts", paths: "vehicles stops" },
  { name: "Trackers", description: "Positions from plain GPS trackers", paths: "osmand observed" },
  {
    name: "OSRM",
    description: "For clients that were written for OSRM, which need only a new URL",
    paths: "route nearest table match",
  },
  { name: "Access", description: "Keys and signing in", paths: "keys session" },
  { name: "Service", description: "The clock, health and upkeep", paths: "" },
];

export function tagOf(path: string): string {
  const [, word = ""] = /^(?:\/v1)?\/([\w-]+)/.exec(path) ?? [];
  return (TAGS.find(({ paths }) => paths.split(" ").includes(word)) ?? TAGS[TAGS.length - 1]).name;
}
