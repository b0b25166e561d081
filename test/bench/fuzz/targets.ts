// Each reader, with good files, a way to spoil them, files that are hostile by design, and its own class of error.
import { gzipSync } from "node:zlib";
import { compile, CqlError } from "../../../backend/cql/compile.ts";
import { readMatrix } from "../../../backend/formats/demand/matrix.ts";
import { readProfile } from "../../../backend/formats/demand/profile.ts";
import { readDemandZones } from "../../../backend/formats/demand/zones.ts";
import { readDetectors } from "../../../backend/formats/detectors/detectors.ts";
import { readReadings } from "../../../backend/formats/detectors/readings.ts";
import { readImport } from "../../../backend/formats/imports/read-import.ts";
import { readJsonFile } from "../../../backend/formats/json-file.ts";
import { importRows } from "../../../backend/formats/rows/import-rows.ts";
import { openRowUpload } from "../../../backend/formats/rows/row-file.ts";
import { readZones } from "../../../backend/formats/rows/zones.ts";
import { readSpeedCsv } from "../../../backend/formats/speed-csv.ts";
import { readTextFile } from "../../../backend/formats/text-file.ts";
import { readWzdx } from "../../../backend/formats/wzdx.ts";
import { Problem } from "../../../backend/protocol/problem.ts";
import { loadMap, MapError } from "../../../routing/load-map.ts";
import { TRAFFIC } from "../../backend/cql/world.ts";
import { withFile } from "../../support/draw-map.ts";
import { feedOf, roadEvent } from "../../support/wzdx.ts";
import { GEOJSON, OVERPASS, PBF_DATA, pbfOf, XML } from "./maps.ts";
import { bomb, pick, spoilBinary, spoilJson, spoilText, withEntities, wrapped } from "./mutations.ts";

const [A, B] = [
  [11.95, 57.7],
  [11.98, 57.71],
];
const SQUARE = { type: "Polygon", coordinates: [[A, B, [11.95, 57.71], A]] };
const collection = (properties, geometry) => ({
  type: "FeatureCollection",
  features: [{ type: "Feature", id: "a", properties, geometry }],
});
const jsonLines = (items) => items.map((item) => JSON.stringify(item)).join("\n");

/** A file is a text, or a JSON value with how it is written. */
function ofFiles(...files) {
  return {
    good: files.map((file) => Buffer.from(typeof file === "string" ? file : (file.write ?? JSON.stringify)(file.json))),
    spoil(below) {
      const file = pick(below, files);
      return wrapped(
        below,
        typeof file === "string" ? spoilText(below, file) : spoilJson(below, file.json, file.write),
      );
    },
  };
}

const map = {
  Refusal: MapError,
  read: (bytes) => withFile(bytes, (file) => loadMap(file)),
};
const SETTING = {
  timeZone: "Europe/Stockholm",
  now: Date.UTC(2026, 2, 1),
  fits: ([lon]) => Math.abs(lon - 12) < 1,
  findAddress: async () => ({ position: A }),
  ids: ["1", "2"],
  check() {},
};
const table = (read, ...files) => ({ Refusal: Problem, read, ...ofFiles(...files), hostile: [] });
const imported = { Refusal: Problem, read: (bytes) => readImport(bytes, {}, SETTING) };
const bombs = (head, ...fillings) => [
  () => bomb(head, "x", 2000),
  ...fillings.map((filling) => () => bomb(head, filling, 60)),
];

const TRIPS_HEAD = "id,start_lat,start_lon,destination_lat,destination_lon,departure\n";
const TRIP = { id: "a", start: A, destination: B, via: [A], departAt: "2026-03-13T08:30:00+01:00" };
const fix = (minute) => `<trkpt lat="57.7" lon="11.9${minute}"><time>2026-02-02T08:0${minute}:00Z</time></trkpt>`;
const ROW = {
  time: "2026-03-02T07:30:00Z",
  road: "Main",
  kmh: 41.5,
  open: true,
  at: { type: "Point", coordinates: A },
};
const QUERIES = [
  "SELECT road, count(*) AS n FROM occupancy GROUP BY road HAVING count(*) > 2 ORDER BY n DESC LIMIT 5",
  "SELECT ISTREAM(kind, avg(laterS) AS s) FROM reports [RANGE 5 MINUTES SLIDE 1 MINUTE] WHERE kind IN ('a', 'b') GROUP BY kind",
  "SELECT o.trip, CASE WHEN s.lanes BETWEEN 1 AND 2 THEN -s.lengthM / 2 ELSE 0 END AS x FROM occupancy o JOIN segments s ON o.segment = s.id WHERE NOT s.road LIKE 'A%'",
  "SELECT id FROM trips t WHERE EXISTS (SELECT * FROM reports [PARTITION BY trip ROWS 1] r WHERE r.trip = t.id) UNION SELECT CAST(round(1.5) AS text) FROM zones",
];
const nested = (open, core, close) => () => Buffer.from(`SELECT ${open.repeat(4000)}${core}${close.repeat(4000)}`);

export const TARGETS = {
  "map-pbf": {
    ...map,
    good: [pbfOf(PBF_DATA), gzipSync(pbfOf(PBF_DATA))],
    spoil: (below) => (below(4) ? pbfOf(spoilBinary(below, PBF_DATA)) : spoilBinary(below, pbfOf(PBF_DATA))),
    hostile: [() => pbfOf(Buffer.alloc(33 * 2 ** 20)), () => bomb(pbfOf(PBF_DATA), "\0", 2000)],
  },
  "map-xml": {
    ...map,
    ...ofFiles(XML),
    hostile: [
      () => withEntities("osm", '<node id="1" lon="1" lat="1"><tag k="a" v="&e9;"/></node>'),
      () => bomb("<osm>", "<a>", 2000),
      () => bomb('<osm><node id="', "1", 2000),
    ],
  },
  "map-json": {
    ...map,
    ...ofFiles({ json: GEOJSON }, { json: OVERPASS }),
    hostile: [() => bomb('{"features":[', "[", 2000), () => bomb('{"features":[{"id":"', "x", 2000)],
  },
  trips: {
    ...imported,
    ...ofFiles(
      `${TRIPS_HEAD}a,57.7,11.95,57.71,11.98,2026-03-13 08:30\n"b",57°42'N,11.95,57.71,11.98,13/03/2026 8:30 pm\n`,
      "id;start;destination;date;time\na;57.7, 11.95;POINT(11.98 57.71);13 March 2026;08:30\n",
      { json: [TRIP, { ...TRIP, id: "b", vehicle: { class: "bus" }, departAt: 1773387000 }], write: jsonLines },
      { json: collection({ departure: "2026-03-13 08:30" }, { type: "LineString", coordinates: [A, B] }) },
    ),
    hostile: [...bombs(TRIPS_HEAD, "\n", ","), () => bomb("[", "[", 60)],
  },
  traces: {
    ...imported,
    ...ofFiles(
      "id,time,lat,lon,heading\na,2026-02-02T08:00:00Z,57.7,11.95,90\na,2026-02-02T08:01:00Z,57.71,11.98,90\n",
      `TRIP_ID,TIMESTAMP,POLYLINE\n1,1770019200,"${JSON.stringify([A, B])}"\n`,
      `<?xml version="1.0"?><gpx><trk><name>a</name><trkseg>${fix(1)}${fix(2)}</trkseg></trk></gpx>`,
    ),
    hostile: [() => withEntities("gpx", "<trk><name>&e9;</name></trk>"), () => bomb("<gpx>", "<a>", 60)],
  },
  rounds: table(
    imported.read,
    "Van,Stop no,Name,Address,Time window,Dwell,Date\n1,#1,Ek,Storgatan 1,9:00-11:00,5 min,13/03/2026\n1,2,Al,Torget,by noon,0:10,13/03/2026\n",
    { json: [{ round: "a", name: "Ek", lat: 57.7, lon: 11.95, deadline: "10:00", depot: "Torget" }] },
  ),
  "demand-zones": table((bytes) => readDemandZones(bytes, {}, () => 0), "Zone;Name;Lat;Lon\n1;Centre;57,7;11,97\n", {
    json: collection({ name: "Centre" }, SQUARE),
  }),
  matrix: table(
    (bytes) => readMatrix(bytes, {}, SETTING.ids),
    "from,to,trips\n1,2,1200.5\n",
    "zone,1,2\n1,0,5\n2,7,0\n",
  ),
  profile: table(
    (bytes) => readProfile(bytes, {}),
    "days,from,to,share\nMon-Fri,07:00,8 pm,25 %\nall,22:00,06:00,75 %\n",
  ),
  detectors: table(
    (bytes) => readDetectors(bytes, {}, SETTING),
    'id,name,position,bearing,lane\n1,Bridge,"57.7, 11.95",northbound,2\n2,Quay,"57.7, 11.96",90°,1\n',
  ),
  readings: table(
    (bytes) => readReadings(bytes, {}, SETTING),
    "detector,date,start,end,count,speed (km/h)\n1,2026-03-02,07:00,07:05,41,52.5\n",
  ),
  wzdx: {
    Refusal: Problem,
    read: async (bytes) => readWzdx(await readJsonFile(bytes, "body")),
    ...ofFiles({
      json: feedOf([
        roadEvent("a", [A, B], { core: { direction: "northbound" } }),
        roadEvent("b", [A, B], {
          vehicle_impact: "some-lanes-closed",
          reduced_speed_limit_kph: 30,
          lanes: [{ order: 1, type: "general", status: "closed" }],
        }),
      ]),
    }),
    hostile: bombs('{"features":[', "[", "{},"),
  },
  speeds: {
    Refusal: Problem,
    read: async (bytes) => readSpeedCsv(await readTextFile(bytes, "body", { legacy: true })),
    ...ofFiles("1,2,30\n2,3,41.5,x\n", 'sep=;\nfrom;to;speed\n"1.234.567";2;41,5\n'),
    hostile: bombs("1,2,30\n", "\n", ","),
  },
  rows: {
    Refusal: Problem,
    async read(bytes) {
      const publish = async ({ length }) => ({ taken: length, adjusted: 0, dropped: 0, refused: [] });
      const to = { name: "counts", timeZone: "Europe/Stockholm", create: async () => {}, publish };
      return importRows(await openRowUpload(bytes), to, { create: true, dryRun: false });
    },
    ...ofFiles(
      'time,road,kmh,lat,lon\n2026-03-02 08:30,"Main, north",41.5,57.7,11.9\n02.03.2026 08:31,Side,1e2,57.7,11.9\n',
      { json: [ROW, ROW], write: jsonLines },
      { json: { rows: [ROW] } },
    ),
    hostile: bombs("id,n\n", ",", "\n"),
  },
  zones: {
    Refusal: Problem,
    read: async (bytes) => readZones(await openRowUpload(bytes), {}),
    ...ofFiles('name,wkt\nOld town,"POLYGON((11.95 57.7, 11.98 57.71, 11.95 57.71, 11.95 57.7))"\n', {
      json: collection({ name: "Old town" }, SQUARE),
    }),
    hostile: [() => Buffer.from(`name,wkt\na,${"GEOMETRYCOLLECTION(".repeat(20_000)}\n`), () => bomb("[", "[", 60)],
  },
  cql: {
    Refusal: CqlError,
    read: (bytes) => compile(bytes.toString(), TRAFFIC),
    good: QUERIES.map((text) => Buffer.from(text)),
    spoil: (below) => spoilText(below, pick(below, QUERIES), 99_000),
    hostile: [
      nested("(", "1", ")"),
      nested("NOT ", "true", ""),
      nested("- ", "1", ""),
      nested("1 + ", "1", ""),
      nested("CASE WHEN true THEN ", "1", " END"),
      nested("* FROM (SELECT ", "1", ")"),
      nested("1 UNION SELECT ", "1", ""),
    ],
  },
};
