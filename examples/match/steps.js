// What the operator asks of the server, step by step.
const MINUTE_MS = 60_000;
const WHISTLE = Date.parse("2026-05-16T19:45:00Z");
const after = (minutes) => WHISTLE + minutes * MINUTE_MS;

export const EVENT = "match";
export const TIMES = {
  planning: after(-120),
  briefing: after(-60),
  closed: after(-30),
  whistle: WHISTLE,
  nextDay: after(12 * 60),
};

export async function checkUnused(forelane) {
  const [{ now }, whatIfs] = await Promise.all([forelane.clock(), forelane.whatIfs.list()]);
  if (Date.parse(now) !== TIMES.planning || whatIfs.length > 0)
    throw new Error("The data folder has been used before. Give --data a new one.");
}

/** The API knows a road with several numbers as "E 6;E 20". */
export const roadLabel = (name) => name.split(/\s*;\s*/).join(" / ");

const plain = (name) => name.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

/** The search also gives what only resembles the name, which may be in another town. */
export async function findStadium(forelane, stadium) {
  if (stadium.position) return stadium;
  for (;;) {
    // The first search has the server read the map's places, and it knows only streets until it has.
    const { places, partial } = await forelane.places({ q: stadium.name });
    if (partial) continue;
    const found = places.find(({ name }) => plain(name).includes(plain(stadium.name)));
    if (found) return found;
    const nearest = places.length > 0 ? ` The nearest name is "${places[0].name}".` : "";
    throw new Error(`Nothing on the map is called "${stadium.name}".${nearest} Give --stadium its lon,lat.`);
  }
}

export function findJams(forelane, { stadium: { position }, bridge, cars }) {
  return forelane.whatIfs.save({
    name: "As planned",
    crowds: [{ position, direction: "from", count: cars, start: TIMES.whistle, overS: 30 * 60, parkingM: 800 }],
    incidents: [{ road: bridge, effect: "closed", start: TIMES.closed }],
  });
}

export async function compareRemedies(forelane, { bridge }, problem) {
  const { crowds, incidents } = problem.request;
  const remedies = [
    await forelane.whatIfs.save({
      name: "Let the cars out over an hour",
      crowds: [{ ...crowds[0], overS: 60 * 60 }],
      incidents,
    }),
    await forelane.whatIfs.save({
      name: `Keep half of ${bridge} open`,
      crowds,
      incidents: [{ ...incidents[0], effect: "capacity", capacityShare: 0.5 }],
    }),
  ];
  // Time lost counts queues alone, and the mean trip counts detours too.
  const tripS = ({ result }) => result.summary.extraMeanS ?? Infinity;
  return {
    comparison: await forelane.whatIfs.compare([problem, ...remedies].map(({ id }) => id)),
    best: remedies.toSorted((a, b) => tripS(a) - tripS(b))[0],
  };
}

export async function applyRemedy(forelane, { request: { crowds, incidents } }) {
  await forelane.incidents.open(incidents[0]);
  await forelane.crowds.book({ id: EVENT, ...crowds[0] });
  // Each move of the clock brings a pass of the forecast, after which up to 1,000 plans are brought in line with it.
  for (let left = Math.ceil(crowds[0].count / 1000) - 1; left >= 0; left--)
    await forelane.setClock(TIMES.briefing - left * 5 * MINUTE_MS);
}

/** Watches the named road on which the remedy still loses most time, for half as many cars as it is forecast to hold. */
export async function setAlert(forelane, { result }) {
  const road = result.roads.find(({ name }) => name)?.name ?? "";
  const { intervals } = await forelane.occupancy.timeline({ road, from: TIMES.whistle, to: TIMES.nextDay });
  const limit = Math.floor(intervals.reduce((most, { count }) => Math.max(most, count), 0) / 2);
  const { id } = await forelane.queries.register({
    name: `Over ${limit} cars on ${roadLabel(road)}`,
    alert: true,
    cql: `SELECT road, count(*) AS cars FROM occupancy WHERE road = '${road.replaceAll("'", "''")}'
          GROUP BY road HAVING count(*) > ${limit}`,
  });
  return { id, road, limit };
}

/** When the alert holds that evening, by all that is known now. Nothing if it never does. */
export async function spellOf(forelane, { id }) {
  const { rows, lifetimes } = await forelane.queries.result(id, { from: TIMES.whistle, to: TIMES.nextDay });
  if (rows.length === 0) return undefined;
  const times = lifetimes.flatMap(({ start, end }) => [start, end]).sort();
  return { start: times[0], end: times.at(-1), peak: rows.reduce((most, { cars }) => Math.max(most, cars), 0) };
}
