import { once } from "node:events";
import { createServer } from "node:http";
import { parse } from "csv-parse/sync";
import { pino } from "pino";
import { io } from "socket.io-client";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { startFleet } from "../../../backend/cli/start-fleet.ts";
import { Forelane } from "../../../backend/client/index.ts";
import { Gate } from "../../../backend/server/access/gate.ts";
import { Keyring } from "../../../backend/server/access/keyring.ts";
import { createApp } from "../../../backend/server/app.ts";
import { erasureEndpoints } from "../../../backend/server/erasure-endpoints.ts";
import { attachSockets } from "../../../backend/server/sockets.ts";
import { Eraser } from "../../../backend/traffic/privacy/eraser.ts";
import { endOfDay, startOfDay } from "../../../backend/traffic/vehicles/days.ts";
import { localClock } from "../../../routing/graph/local-time.ts";
import { useDatabase } from "../../support/databases.ts";
import { at, iso, timeOfDay } from "../../support/times.ts";
import { drawTown, STEADY } from "../../support/town.ts";

const town = await drawTown();
const stored = useDatabase();
let url, traffic, keyring, register, skewMs, stop, keys, acme, rival, operator;

const as = (key) => new Forelane(url, { key, retries: 0 });
const goTo = (time) => traffic.dispatcher.setClock(at(time));
const vehiclesOf = async (client) => (await client.vehicles.board()).vehicles;
const refusalOf = (asking) =>
  asking.then(
    () => "allowed",
    ({ code }) => code,
  );

async function start() {
  let store;
  const log = pino({ enabled: false });
  traffic = await stored.start(town, { wrap: (opened) => (store = opened) });
  keyring = await Keyring.open(traffic.notebook, () => Date.now() + skewMs);
  const gate = new Gate({ keyring, keysRequired: true });
  const fleet = await startFleet(traffic, store, stored.database, keyring.pairings);
  ({ register } = fleet.garage);
  const eraser = new Eraser({ ...traffic, remnants: store.remnants, eraseNotes: fleet.eraseNotes });
  const more = [...fleet.endpoints, ...erasureEndpoints(eraser)];
  const label = { name: "town", demo: false };
  const http = createServer(createApp({ traffic, router: town.router, label, log, gate, more, garage: fleet.garage }));
  const sockets = attachSockets(http, traffic, log, undefined, undefined, gate);
  fleet.serve(sockets);
  await once(http.listen(0, "127.0.0.1"), "listening");
  url = `http://127.0.0.1:${http.address().port}`;
  stop = () => {
    sockets.engine.close();
    http.close().closeAllConnections();
    return traffic.journal.close();
  };
  keys ??= await Promise.all(
    Object.entries({ acme: "fleet", rival: "fleet", staff: "operator" }).map(([name, role]) =>
      keyring.create({ name, role }),
    ),
  );
  [acme, rival, operator] = keys.map(({ key }) => as(key));
}
const restart = () => stop().then(start);

beforeEach(async () => {
  [keys, skewMs] = [undefined, 0];
  await stored.clear();
  await start();
});
afterEach(() => stop());

/** It reaches the baker at 08:11, the butcher at 08:17 and its end at 08:22:40. */
const round = (id) => ({
  id,
  start: town.position("A"),
  departAt: iso("08:10"),
  via: [
    { position: town.position("b"), name: "=Baker", dwellS: 320 },
    { position: town.position("c"), name: "Butcher", dwellS: 300, dueBy: iso("08:15") },
  ],
  destination: town.position("d"),
  lastStop: { name: "Depot" },
  speed: STEADY,
});

function sendFix(client, id, letter) {
  const [lon, lat] = town.position(letter);
  return client.request("GET", "/osmand", { search: { id, lon, lat } });
}

async function connect(key) {
  const socket = io(url, { transports: ["websocket"], reconnection: false, forceNew: true, auth: { key } });
  onTestFinished(() => void socket.close());
  await once(socket, "connect");
  return socket;
}

test("the board follows a vehicle through its round, and lists it for a day after", async () => {
  await acme.vehicles.book("van", round("monday"));
  const van = async () => (await vehiclesOf(acme))[0];
  expect(await van()).toMatchObject({
    state: "planned",
    registered: false,
    position: town.position("A"),
    nextStop: { name: "=Baker", leg: 0 },
    latestStop: { name: "Butcher", lateS: expect.closeTo(120, -1) },
    lateStops: 1,
    stopsLeft: 3,
  });
  const stops = async (client, search) => (await client.vehicles.stops(search)).stops.map(({ name }) => name);
  expect(await stops(acme)).toEqual(["=Baker", "Butcher", "Depot"]);
  expect(await stops(acme, { only: "late" })).toEqual(["Butcher"]);
  expect(await stops(acme, { only: "came-late" })).toEqual([]);
  expect(await stops(operator, { q: "BAK van" })).toEqual(["=Baker"]);
  expect(await stops(rival)).toEqual([]);
  await goTo("08:12");
  expect(await van()).toMatchObject({ state: "at-stop", nextStop: { leg: 0, arrival: "presumed" } });
  expect((await van()).contact).toBeUndefined();
  await acme.trips.report("monday", { kind: "done", leg: 0 });
  expect(await van()).toMatchObject({ state: "driving", stopsLeft: 2, contact: { by: "report", at: iso("08:12") } });
  expect((await van()).latestStop).toBeUndefined();

  await goTo("12:00");
  await restart();
  expect(await van()).toMatchObject({ id: "van", state: "idle", stopsLeft: 0 });
  expect((await acme.vehicles.shift("van")).trips).toMatchObject([{ id: "monday", status: "arrived" }]);
  await goTo("33:00");
  expect(await vehiclesOf(acme)).toEqual([]);
});

test("a fleet has only its own vehicles, and an operator has everybody's", async () => {
  await acme.vehicles.save("van", { name: "AA-12", class: "lorry", heightM: 3.2 });
  await rival.vehicles.book("van", round("theirs"));
  const booked = await operator.vehicles.book("van", round("ours"), { fleet: "acme" });
  expect(booked).toMatchObject({ fleet: "acme", vehicle: { id: "van", class: "lorry", heightM: 3.2 } });

  expect(await vehiclesOf(acme)).toMatchObject([{ name: "AA-12", trip: "ours" }]);
  expect((await vehiclesOf(operator)).map(({ fleet }) => fleet).sort()).toEqual(["acme", "rival"]);
  expect((await operator.vehicles.shift("van")).trips).toEqual([]);
  expect(await (await acme.vehicles.exportStops()).text()).not.toContain("theirs");
  for (const ask of [
    () => acme.vehicles.board({ fleet: "rival" }),
    () => acme.vehicles.shift("van", { fleet: "rival" }),
    () => acme.vehicles.pair("van", { fleet: "rival" }),
    () => acme.vehicles.exportStops({ fleet: "rival" }),
  ])
    expect(await refusalOf(ask())).toBe("forbidden");
  await expect(acme.vehicles.book("van", { ...round("x"), vehicle: { id: "other" } })).rejects.toThrow(/^vehicle: /);
});

test("an adopted tracker speaks for its vehicle, also after a restart", async () => {
  await acme.vehicles.book("van", round("monday"));
  await sendFix(acme, "8600123", "A");
  expect((await acme.vehicles.board()).trackers).toMatchObject([{ id: "8600123", position: town.position("A") }]);
  expect((await rival.vehicles.board()).trackers).toEqual([]);

  const adopted = await acme.vehicles.adopt("van", "8600123");
  expect(adopted).toMatchObject({ tracker: "8600123", positionBy: "tracker", contact: { by: "tracker" } });
  expect((await acme.vehicles.board()).trackers).toEqual([]);
  expect(await refusalOf(acme.vehicles.adopt("bus", "8600123"))).toBe("in-use");

  await restart();
  await goTo("08:11");
  await sendFix(acme, "8600123", "b");
  expect((await acme.trips.get("monday")).legs[0].arrival).toBe("reported");
  await acme.vehicles.release("van");
  expect((await acme.vehicles.board()).trackers).toHaveLength(1);
});

test.each([
  ["on the road", "a".repeat(10)],
  ["at a stop", "b".repeat(14)],
])("a plain tracker that is held up %s makes a later stop late before it is due", async (_, places) => {
  const { via, ...trip } = round("monday");
  await acme.vehicles.book("van", { ...trip, via: [via[0], { ...via[1], dueBy: iso("08:24:30") }] });
  const late = async () => (await acme.vehicles.stops({ only: "late" })).stops.map(({ name }) => name);
  expect(await late()).toEqual([]);
  for (const [minute, place] of [...places].entries()) {
    await goTo(`08:${11 + minute}`);
    await sendFix(acme, "van", place);
  }
  expect(await late()).toEqual(["Butcher"]);
});

test("a reassigned trip follows its new vehicle's tracker, and no longer the old one's", async () => {
  await acme.vehicles.book("van", round("monday"));
  await acme.trips.report("monday", { kind: "replan", vehicle: { id: "bus" } });
  const arrival = async () => (await acme.trips.get("monday")).legs[0].arrival;
  await goTo("08:11");
  await sendFix(acme, "van", "b");
  expect(await arrival()).not.toBe("reported");
  await sendFix(acme, "bus", "b");
  expect(await arrival()).toBe("reported");
});

test("changes that share a commit see each other", async () => {
  const [van, bus, car] = ["van", "bus", "car"].map((id) => ({ id, owner: "fleet:acme" }));
  const adoptions = [van, bus].map((vehicle) => refusalOf(register.adopt(vehicle, "box")));
  expect(await Promise.all(adoptions)).toEqual(["allowed", "in-use"]);
  await Promise.all([register.save(car, { name: "Maria" }), register.keep(car)]);
  expect(register.get(car).name).toBe("Maria");

  const secret = await keyring.signIn(keys[0].saved.id);
  const caller = keyring.holderOfSession(secret);
  skewMs = 2 * 86_400_000;
  await Promise.all([keyring.signOut(secret), keyring.prolong(caller)]);
  expect(keyring.holderOfSession(secret)).toBeUndefined();
});

test("a paired phone has its vehicle's trips alone, and loses one that is reassigned", async () => {
  await acme.vehicles.book("van", round("mine"));
  await acme.vehicles.book("bus", round("colleague"));
  await rival.vehicles.book("van", round("namesake"));
  const { token, url: link } = await acme.vehicles.pair("van");
  expect(link).toBe(`${url}/drive/#key=${token}`);
  const phone = as(token);
  await phone.trips.report("mine", { kind: "skipped", leg: 1, seq: 7 });
  expect((await phone.vehicles.shift("van")).trips).toMatchObject([{ id: "mine", seq: 7 }]);
  expect(await refusalOf(phone.trips.get("colleague"))).toBe("not-found");
  expect(await refusalOf(phone.trips.report("namesake", { kind: "cancelled" }))).toBe("not-found");
  expect(await refusalOf(phone.vehicles.shift("bus"))).toBe("forbidden");
  expect(await refusalOf(phone.trips.report("mine", { kind: "replan", vehicle: { id: "bus" } }))).toBe("forbidden");
  expect(await refusalOf(as().request("POST", "/v1/session", { body: { key: token } }))).toBe("unauthorized");

  const socket = await connect(token);
  await goTo("08:05");
  expect((await vehiclesOf(acme)).at(-1).contact).toEqual({ by: "phone", at: iso("08:05") });
  const reassigning = acme.trips.report("mine", { kind: "replan", vehicle: { id: "bus" } });
  const [[told]] = await Promise.all([once(socket, "shift"), once(socket, "disconnect"), reassigning]);
  expect(told).toEqual({ trip: "mine" });
  expect(await refusalOf(phone.trips.get("mine"))).toBe("not-found");
  expect((await phone.vehicles.shift("van")).trips).toEqual([]);
});

test("the phone of a vehicle in no fleet is no operator", async () => {
  await operator.trips.book(round("nobody's"));
  await acme.vehicles.book("van", round("namesake"));
  const phone = as((await operator.vehicles.pair("van")).token);
  for (const id of ["nobody's", "namesake"]) expect(await refusalOf(phone.trips.get(id))).toBe("not-found");
  expect((await phone.vehicles.shift("van")).trips).toEqual([]);
  expect(await refusalOf(phone.vehicles.shift("van", { fleet: "acme" }))).toBe("forbidden");
});

test.each([
  ["unpairing", () => acme.vehicles.unpair("van")],
  ["a new link", () => acme.vehicles.pair("van")],
  ["the key that made it", () => keyring.revoke(keys[0].saved.id)],
])("a pairing outlasts a restart, and ends with %s", async (_, end) => {
  const { token } = await acme.vehicles.pair("van");
  await restart();
  const socket = await connect(token);
  await Promise.all([once(socket, "disconnect"), end()]);
  expect(await refusalOf(as(token).vehicles.shift("van"))).toBe("unauthorized");
});

test("erasing a vehicle leaves no note of it, and leaves its namesake alone", async () => {
  const rows = async () => JSON.stringify((await stored.database.pool.query("SELECT * FROM log")).rows);
  await acme.vehicles.save("van", { name: "Maria" });
  await acme.vehicles.save("van", { name: "Joana" });
  await acme.vehicles.adopt("van", "old-box");
  await acme.vehicles.adopt("van", "new-box");
  await acme.vehicles.book("van", round("monday"));
  await sendFix(acme, "new-box", "A");
  await rival.vehicles.save("van", { name: "Rui" });
  await rival.vehicles.save("van 2");
  const { token } = await acme.vehicles.pair("van");
  expect(await rows()).toMatch(/Maria/);
  expect(await rows()).not.toContain(token);

  await acme.request("DELETE", "/v1/vehicles/van");
  expect(await acme.vehicles.board()).toMatchObject({ vehicles: [], trackers: [] });
  expect(await refusalOf(as(token).vehicles.shift("van"))).toBe("unauthorized");
  expect(await rows()).not.toMatch(/Maria|Joana|-box|Baker|fleet:acme/);
  await restart();
  expect(await vehiclesOf(operator)).toMatchObject([{ name: "Rui" }, { id: "van 2" }]);

  await operator.request("DELETE", "/v1/vehicles/van");
  expect(await rows()).not.toMatch(/Rui/);
  await restart();
  expect(await vehiclesOf(operator)).toMatchObject([{ id: "van 2" }]);
});

test("erasing a vehicle does not cancel a trip that another has taken over", async () => {
  await acme.vehicles.save("van", { name: "Maria" });
  await acme.vehicles.book("van", round("monday"));
  await acme.trips.report("monday", { kind: "replan", vehicle: { id: "bus" } });
  await expect(acme.request("DELETE", "/v1/vehicles/van")).rejects.toThrow(/trip "monday".*another vehicle/);
  expect(await vehiclesOf(acme)).toMatchObject([{ id: "bus", trip: "monday" }, { name: "Maria" }]);
  await goTo("08:30");
  expect(await acme.request("DELETE", "/v1/vehicles/van")).toMatchObject({ trips: 1 });
});

test("the export tells reported arrivals from presumed and expected ones", async () => {
  await acme.vehicles.book("van", round("monday"));
  await goTo("08:13");
  await acme.trips.report("monday", { kind: "reached", leg: 0 });
  await goTo("08:20");
  const rows = parse(await (await acme.vehicles.exportStops()).text(), { columns: true, bom: true });
  expect(
    rows.map((row) => [row.name, timeOfDay(row.planned_arrival), timeOfDay(row.arrival), row.arrival_is, row.late_s]),
  ).toEqual([
    ["'=Baker", "08:11:00", "08:13:00", "reported", "0"],
    ["Butcher", "08:17:00", "08:19:00", "presumed", "240"],
    ["Depot", "08:22:40", "08:24:40", "expected", "0"],
  ]);
  expect(rows[0]).toMatchObject({ fleet: "acme", vehicle: "van", trip: "monday", stop: "1", after_plan_s: "120" });
  await expect(acme.vehicles.exportStops({ from: iso("09:00"), to: iso("08:00") })).rejects.toThrow(/^to: /);
});

test("a day on which the clocks change runs from midnight to midnight", () => {
  const [noon, local] = [Date.parse("2026-03-29T12:00:00+02:00"), localClock("Europe/Stockholm")];
  expect(startOfDay(noon, local)).toBe(Date.parse("2026-03-29T00:00:00+01:00"));
  expect(endOfDay(noon, local)).toBe(Date.parse("2026-03-30T00:00:00+02:00"));
});
