/** Random commands over the drawn town, for property tests. Times are relative, so that they stay near the clock. */
import fc from "fast-check";
import { Intent, Report } from "../../backend/protocol/trips.ts";
import { STEADY } from "./town.ts";

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const point = fc.constantFrom(..."ABCDEFGHIJabcdefghijklm");
/** Mostly whole tens of seconds, so that bookings, reports and the CTI often fall on the very same millisecond. */
const ms = (least, most) =>
  fc.oneof(
    { weight: 3, arbitrary: fc.integer({ min: least / 10, max: most / 10 }).map((tens) => tens * 10_000) },
    fc.integer({ min: least * 1000, max: most * 1000 }),
  );
const speed = fc.constantFrom(
  STEADY,
  { model: "constant", kmh: 5 },
  { model: "forecast" },
  { model: "free-flow", factor: 0.3 },
);
const policy = fc.constantFrom("fastest", "shortest", "free-flow", "avoid-highways");
const via = fc.array(point, { maxLength: 2 });
const fix = { position: point, heading: maybe(fc.constantFrom(0, 90, 180, 270)) };
const is = fc.constant;

export const intents = fc.record({ start: point, destination: point, via, departAt: ms(-320, 200), policy, speed });

export const reports = fc
  .tuple(
    fc.oneof(
      { weight: 3, arbitrary: fc.record({ kind: is("progress"), ...fix }) },
      { weight: 3, arbitrary: fc.record({ kind: is("off-route"), ...fix }) },
      { weight: 3, arbitrary: fc.record({ kind: is("stopped"), ...fix, until: maybe(ms(0, 2400)) }) },
      { weight: 2, arbitrary: fc.record({ kind: is("resumed"), position: maybe(point) }) },
      {
        weight: 3,
        arbitrary: fc.record({
          kind: is("replan"),
          destination: maybe(point),
          via: maybe(via),
          speed: maybe(speed),
          position: maybe(point),
        }),
      },
      fc.record({ kind: is("replan"), departAt: ms(-100, 600) }),
      fc.record({ kind: fc.constantFrom("arrived", "cancelled") }),
    ),
    maybe(ms(-400, 0)),
  )
  .map(([report, at]) => ({ ...report, at }));

const stop = fc.record({
  position: point,
  dwellS: maybe(fc.constantFrom(0, 10, 120, 600)),
  notBefore: maybe(ms(0, 900)),
});
const stops = fc.array(fc.oneof({ weight: 4, arbitrary: stop }, point), { maxLength: 4 });

export const rounds = fc
  .tuple(intents, stop, stops)
  .map(([intent, first, more]) => ({ ...intent, via: [first, ...more] }));

export const roundReports = fc.oneof(
  { weight: 4, arbitrary: reports },
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constantFrom("reached", "done", "skipped"),
      leg: fc.nat(3),
      at: maybe(ms(-400, 0)),
    }),
  },
  fc.record({ kind: is("replan"), via: stops }),
);

export const waits = fc.oneof({ weight: 6, arbitrary: ms(0, 90) }, { weight: 2, arbitrary: ms(0, 600) }, ms(0, 9000));

function resolve(command, town, now) {
  const viaOf = (via) => (via.position ? resolve(via, town, now) : town.position(via));
  const resolved = { ...command, via: command.via?.map(viaOf) };
  for (const name of ["start", "destination", "position"]) resolved[name] &&= town.position(command[name]);
  for (const name of ["at", "departAt", "until", "notBefore"]) if (command[name] !== undefined) resolved[name] += now;
  return JSON.parse(JSON.stringify(resolved));
}

export const intentOf = (command, town, now) => Intent.parse(resolve(command, town, now));
export const reportOf = (command, town, now) => Report.parse(resolve(command, town, now));
