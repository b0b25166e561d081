/** Plans and fixes on a plain, in metres east and north and seconds after the departure. */
import { METRES_PER_DEGREE, wrapDegrees } from "../../../routing/graph/geo.ts";
import { progressOf, routeOf, startTracking, track } from "../../../routing/tracking/tracker.ts";
import { at } from "../../support/times.ts";

export const timeOf = (s) => at("08:00") + s * 1000;
const isoOf = (s) => new Date(timeOf(s)).toISOString();

/** The origin is just short of longitude 180, so that most drives cross it. */
export const place = ([east, north]) => [
  wrapDegrees(179.995 + east / METRES_PER_DEGREE / Math.cos(Math.PI / 180)),
  1 + north / METRES_PER_DEGREE,
];

/** A plan through these corners at 10 m/s, with a segment for every 100 m. `point(s)` is where it is at a time. */
export function plan(corners, { departS = 0, ...fields } = {}) {
  const points = corners.flatMap(([x, y], i) => {
    if (i === 0) return [[x, y]];
    const [fromX, fromY] = corners[i - 1];
    const count = Math.round(Math.hypot(x - fromX, y - fromY) / 10);
    return Array.from({ length: count }, (_, n) => [
      fromX + ((x - fromX) * (n + 1)) / count,
      fromY + ((y - fromY) * (n + 1)) / count,
    ]);
  });
  const durationS = points.length - 1;
  const segments = Array.from({ length: Math.ceil(durationS / 10) }, (_, n) => ({
    enterAt: isoOf(departS + n * 10),
    exitAt: isoOf(departS + Math.min(durationS, n * 10 + 10)),
    distanceM: Math.min(10, durationS - n * 10) * 10,
  }));
  const route = routeOf({
    ...{ id: "van", revision: 1, reason: "declared", status: "driving", via: [], unbrokenFrom: 0, segments },
    ...{ knownAt: isoOf(departS), departAt: isoOf(departS), arriveAt: isoOf(departS + durationS) },
    ...{ start: place(corners[0]), destination: place(corners.at(-1)), geometry: { coordinates: corners.map(place) } },
    ...fields,
  });
  return { ...route, durationS, point: (s) => points[Math.max(0, Math.min(durationS, Math.round(s - departS)))] };
}

export const fix = (s, point, fields = {}) => ({ at: timeOf(s), position: place(point), ...fields });

/** Fixes from one second up to another, wherever `pointAt` says. */
export const fixes = (fromS, toS, pointAt, { everyS = 1, ...fields } = {}) =>
  Array.from({ length: Math.floor((toS - fromS) / everyS) + 1 }, (_, n) =>
    fix(fromS + n * everyS, pointAt(fromS + n * everyS), fields),
  );

/** A phone, whose state goes through JSON after every fix as if the page were reloaded. */
export function phone(route) {
  const self = {
    route,
    state: startTracking(),
    reports: [],
    dropped: [],
    feed(...lists) {
      for (const one of lists.flat()) {
        const { state, reports, dropped } = track(self.route, self.state, one);
        self.state = JSON.parse(JSON.stringify(state));
        self.reports.push(...reports);
        if (dropped) self.dropped.push(dropped);
      }
      return self;
    },
    kinds: () => self.reports.map(({ kind }) => kind),
    said: () => self.reports.map((report) => `${report.kind} ${(report.at - timeOf(0)) / 1000}`),
    progress: () => progressOf(self.route, self.state),
  };
  return self;
}
