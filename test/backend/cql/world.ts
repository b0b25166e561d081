/** A small world to ask about, and a way to run a query over it. */
import { compile } from "../../../backend/cql/compile.ts";
import { Circuit, HistoryTable } from "../../../backend/stream/index.ts";
import { isScan, sourcesOf } from "../../../backend/stream/runtime/box.ts";

/** `source("relation", "zones", "name, geometry geometry")`: a column is text unless it says otherwise. */
export function source(kind, name, columns, more = {}) {
  const columnOf = ([name, type = "text"]) => ({ name, type });
  return { name, kind, columns: columns.split(", ").map((column) => columnOf(column.split(" "))), ...more };
}

/** Space is a line here. */
export const point = (x) => ({ type: "Point", coordinates: [x, 0] });

/** At `x` at time `from`, and then one further each millisecond. */
export function motion(x, from = 0) {
  const at = (time) => [x + time - from, 0];
  return { type: "Motion", at, track: () => ({ coordinates: [at(0), at(100)], times: [0, 100] }) };
}

const xOf = (thing) => (thing.type === "Motion" ? thing.at(0)[0] : thing.coordinates[0]);

export const LINE_SPACE = {
  functions: [
    { name: "ST_Point", parameters: ["number", "number"], returns: "geometry", call: point },
    { name: "ST_At", parameters: ["motion", "time"], returns: "geometry", call: (one, time) => point(one.at(time)[0]) },
    {
      name: "ST_DWithin",
      parameters: ["geometry", "geometry", "number"],
      returns: "boolean",
      call: (one, other, metres) => Math.abs(xOf(one) - xOf(other)) <= metres,
      nearness: {
        during(one, other, metres) {
          if (one.type === other.type) return Math.abs(xOf(one) - xOf(other)) <= metres ? [[-Infinity, Infinity]] : [];
          const meeting = (xOf(other) - xOf(one)) * (one.type === "Motion" ? 1 : -1);
          return [[meeting - metres, meeting + metres + 1]];
        },
        /** Cells ten long. A motion is followed for as long as any test lasts. */
        keysOf(argument, thing, [metres]) {
          const reach = argument === 0 ? metres : 0;
          const first = Math.floor((xOf(thing) - reach) / 10);
          const last = Math.floor((xOf(thing) + reach + (thing.type === "Motion" ? 100 : 0)) / 10);
          return Array.from({ length: last - first + 1 }, (_, cell) => first + cell);
        },
      },
    },
  ],
};

export const SEGMENTS = [
  ["a1", "Avenida", "primary", 400, 2, 50, 1800, point(0)],
  ["a2", "Avenida", "primary", 600, 3, 50, 2700, point(20)],
  ["b1", "Bridge", "trunk", 1000, 2, 80, 3600, point(40)],
  ["c1", "Calle", "residential", 100, 1, 30, 600, point(60)],
];

/** The sources that the service has. */
export const TRAFFIC = {
  sources: [
    source("relation", "occupancy", "trip, segment, road"),
    source("relation", "vehicles", "trip, vehicle, position motion"),
    source(
      "relation",
      "trips",
      "id, vehicle, status, policy, revision number, reason, departAt time, arriveAt time, distanceM number, start geometry, destination geometry",
    ),
    source("stream", "reports", "trip, vehicle, kind, at time, laterS number, position geometry"),
    source("relation", "speeds", "segment, road, kmh number, delayS number"),
    source("relation", "incidents", "id, segment, road, effect, description"),
    source(
      "relation",
      "segments",
      "id, road, class, lengthM number, lanes number, freeFlowKmh number, capacityVph number, geometry geometry",
      { constant: () => SEGMENTS },
    ),
    source("relation", "zones", "name, geometry geometry"),
  ],
  libraries: [LINE_SPACE],
};

/** The plan as one operator, with an input for each of `sources`. */
export function circuitOf(plan) {
  const sources = sourcesOf(plan);
  const steps = new Map(sources.map((name) => [name, { inputs: [] }]));
  const stepOf = (part) => {
    if (isScan(part)) return steps.get(part.source);
    if (!steps.has(part)) steps.set(part, { make: part.make, inputs: part.inputs.map(stepOf) });
    return steps.get(part);
  };
  return {
    sources,
    circuit: new Circuit(
      sources.map((name) => steps.get(name)),
      stepOf(plan),
    ),
  };
}

/** A relation's rows are given as `[start, end, ...values]`, and a stream's as `[time, ...values]`. */
export function rowsOf(catalog, name, data) {
  const { kind, constant } = catalog.sources.find((source) => source.name === name);
  const given = constant?.().map((values) => [0, Infinity, ...values]) ?? data[name] ?? [];
  return given.map(([start, ...rest], index) => {
    const end = kind === "stream" ? start + 1 : rest.shift();
    return { id: `${name}${String(index).padStart(4, "0")}`, start, end, payload: rest };
  });
}

const byText = (a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);

export function resultOf(compiled, rows) {
  const shown = (tuple) => tuple.slice(0, compiled.columns.length);
  return {
    ...compiled,
    rows,
    names: compiled.columns.map(({ name }) => name),
    /** In the query's order, if it has one. */
    at: (time) =>
      rows
        .filter(({ start, end }) => start <= time && time < end)
        .map(({ payload }) => payload)
        .sort(compiled.compare ?? byText)
        .map(shown),
    /** Each as `[time, ...values]`. */
    elements: rows.map(({ start, payload }) => [start, ...shown(payload)]).sort((a, b) => a[0] - b[0] || byText(a, b)),
    /** Each as `[start, end, ...values]`. */
    spans: rows
      .map(({ start, end, payload }) => [start, end, ...shown(payload)])
      .sort((a, b) => a[0] - b[0] || byText(a, b)),
  };
}

export function runCompiled(compiled, catalog, data) {
  const { sources, circuit } = circuitOf(compiled.plan);
  const table = new HistoryTable();
  sources.forEach((name, input) => {
    table.fold(
      circuit.push(
        rowsOf(catalog, name, data).map((row) => ({ kind: "insert", ...row })),
        input,
      ),
    );
  });
  return resultOf(compiled, table.rows);
}

export const run = (text, catalog, data = {}, options = {}) =>
  runCompiled(compile(text, catalog, options), catalog, data);

/** A plan in one line, such as `tally(filter(occupancy))`. */
export const shapeOf = (plan) => (isScan(plan) ? plan.source : `${plan.kind}(${plan.inputs.map(shapeOf).join(", ")})`);

export const boxesOf = (plan) => (isScan(plan) ? [] : [plan, ...plan.inputs.flatMap(boxesOf)]);

/** Two plans with one of these are run as one. */
export const identityOf = (plan) =>
  isScan(plan) ? plan.source : `${plan.signature}(${plan.inputs.map(identityOf).join()})`;

export function errorOf(attempt) {
  try {
    attempt();
  } catch (error) {
    return error;
  }
  throw new Error("It was accepted");
}
