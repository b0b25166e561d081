/**
 * One extension of each kind, to use as it is or to start from. docs/reference/cql.md has the rules and a query for each.
 *
 * A routine may be called any number of times for one row, so it must depend on nothing but its arguments.
 */

/** The least share of the free-flow speed that earns each grade. */
const GRADES = [
  ["A", 0.85],
  ["B", 0.67],
  ["C", 0.5],
  ["D", 0.4],
  ["E", 0.3],
];

export const functions = [
  {
    name: "level_of_service",
    description: "A grade from A, free flow, to F, a jam, for a speed and the road's free-flow speed",
    parameters: ["number", "number"],
    returns: "text",
    call: (kmh, freeFlowKmh) => GRADES.find(([, share]) => kmh > share * freeFlowKmh)?.[0] ?? "F",
  },
  {
    name: "is_crawling",
    description: "Whether traffic moves no faster than a person runs",
    parameters: ["number"],
    returns: "boolean",
    // It is cheap and seldom true, which makes the optimizer test it first.
    cost: 0.02,
    selectivity: 0.05,
    call: (kmh) => kmh <= 10,
  },
];

/** In whole milliseconds, since a sum of fractions would differ with the order in which rows come and go. */
const msFor = (kmh, lengthM) => Math.round((lengthM * 3600) / Math.max(kmh, 0.1));

export const aggregates = [
  {
    // Incremental: a change costs one step, however many rows the group has.
    name: "journey_kmh",
    description: "The speed of a drive over all the segments, given the speed and the length of each",
    parameters: ["number", "number"],
    returns: "number",
    start: () => ({ mm: 0, ms: 0 }),
    add: ({ mm, ms }, kmh, lengthM) => ({ mm: mm + Math.round(lengthM * 1000), ms: ms + msFor(kmh, lengthM) }),
    remove: ({ mm, ms }, kmh, lengthM) => ({ mm: mm - Math.round(lengthM * 1000), ms: ms - msFor(kmh, lengthM) }),
    result: ({ mm, ms }) => (mm * 3.6) / ms,
  },
  {
    // Not incremental: it is given all of the group's rows, each as the list of its arguments.
    name: "percentile",
    description: "The lowest value that so many percent of the values do not exceed",
    parameters: ["number", "number"],
    returns: "number",
    compute(rows) {
      const [[, percent]] = rows;
      if (percent < 0 || percent > 100) throw new RangeError(`the percent must be from 0 to 100, not ${percent}`);
      const values = rows.map(([value]) => value).sort((a, b) => a - b);
      return values[Math.max(0, Math.ceil((percent * values.length) / 100) - 1)];
    },
  },
];

export const operators = [
  {
    name: "bottlenecks",
    description: "The fewest roads that together cause so many percent of all delay",
    takes: [
      { name: "road", type: "text" },
      { name: "delayS", type: "number" },
    ],
    parameters: ["number"],
    gives: [
      { name: "road", type: "text" },
      { name: "delayS", type: "number" },
      { name: "percent", type: "number" },
    ],
    selectivity: 0.05,
    compute(rows, wantedPercent) {
      const delays = new Map();
      for (const { road, delayS } of rows) if (delayS > 0) delays.set(road, (delays.get(road) ?? 0) + delayS);
      const totalS = [...delays.values()].reduce((sum, delayS) => sum + delayS, 0);
      const worst = [];
      let coveredS = 0;
      for (const [road, delayS] of [...delays].sort(([, a], [, b]) => b - a)) {
        if (coveredS * 100 >= wantedPercent * totalS) break;
        worst.push({ road, delayS, percent: (delayS * 100) / totalS });
        coveredS += delayS;
      }
      return worst;
    },
  },
];
