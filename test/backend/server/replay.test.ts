import { expect, test } from "vitest";
import { useStoredServer } from "../../support/stored-server.ts";
import { at, iso } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";

//   A-a-B-b-C-c-D-d-E
//   e   f   g   h   i
//   F-j-G-k-H-l-I-m-J
const town = await drawTown();
const server = useStoredServer(town);

const trip = (id, [from, to], departAt) => ({
  id,
  start: town.position(from),
  destination: town.position(to),
  departAt,
});
const report = (id, kind, fields) => server.post(`/v1/trips/${id}/reports`, { kind, ...fields });
const close = (id, letters, fields) =>
  server.post("/v1/incidents", { id, segments: [town.segment(letters)], effect: "closed", ...fields });

test("replay with knownAt gives what was served live, also after a restart and once the run has left memory", async () => {
  const questions = [
    ...["08:00:30", "08:02", "08:04", "08:07", "08:12"].map((time) => `/v1/occupancy?at=${iso(time)}`),
    `/v1/occupancy/timeline?from=${iso("08:00")}&to=${iso("09:00")}&road=High Street`,
  ];
  const ask = (more) => Promise.all(questions.map((path) => server.read(path + more)));
  const stream = Array.from({ length: 120 }, (_, i) => trip(`car-${i}`, "AE", at("08:03") + 1000 * i));
  const run = {
    "08:00": () => server.post("/v1/trips/batch", { trips: [trip("van", "AJ"), trip("bus", "FE"), ...stream] }),
    "08:00:30": async () => {
      await report("van", "off-route", { position: town.position("e"), heading: 180 });
      await report("bus", "stopped", { position: town.position("j"), until: iso("08:03") });
    },
    "08:01": () => server.post("/v1/crowds", { id: "match", position: town.position("D"), count: 200, overS: 120 }),
    "08:02": () => close("works", "BC", { end: iso("08:20") }),
    "08:03": () => report("van", "progress", { position: town.position("j"), at: iso("08:02") }),
    "08:04": () => report("car-119", "cancelled"),
    "08:06": () => server.delete("/v1/incidents/works"),
    "08:10": () => {},
  };
  const served = new Map();
  for (const [time, change] of Object.entries(run)) {
    await server.goTo(time);
    await change();
    served.set(at(time), await ask(""));
  }
  const reasons = new Set();
  for (let page = { trips: [{}] }; page.trips.length > 0;) {
    page = await server.read(`/v1/revisions?limit=1000${page.cursor ? `&after=${page.cursor}` : ""}`);
    for (const { reason } of page.trips) reasons.add(reason);
  }
  expect([...reasons].sort().join(" ")).toBe("cancelled declared forecast incident off-route progress stopped");
  expect(new Set([...served.values()].map((answers) => JSON.stringify(answers.at(-1).intervals))).size).toBeGreaterThan(
    5,
  );

  async function replay() {
    for (const [knownAt, answers] of served) expect(await ask(`&knownAt=${knownAt}`)).toEqual(answers);
    // Until the next change, the belief is still that of the last one.
    expect(await ask(`&knownAt=${at("08:04") - 1}`)).toEqual(served.get(at("08:03")));
  }
  await replay();
  await server.restart();
  await replay();
  await server.goTo("14:00");
  expect(server.traffic.journal.live.size).toBe(0);
  await replay();
});

test("an incident lists the trips that it moved, even after they are revised again", async () => {
  await server.post("/v1/trips/batch", { trips: [trip("van", "AE", iso("08:10")), trip("bus", "FG", iso("08:10"))] });
  const before = await server.read("/v1/trips/van");
  await close("works", "BC");
  await server.goTo("08:01");
  const laterS = Math.round(
    (Date.parse((await server.read("/v1/trips/van")).arriveAt) - Date.parse(before.arriveAt)) / 1000,
  );
  await report("van", "cancelled");
  expect(await server.read("/v1/incidents/works/trips")).toEqual({
    summary: { trips: 1, rerouted: 1, blocked: 0, laterS },
    trips: [{ id: "van", rerouted: true, blocked: false, laterS }],
  });
  expect((await server.get("/v1/incidents/none/trips")).status).toBe(404);
});

test("a crowd is booked once however often it is sent, and can be withdrawn after a restart", async () => {
  const crowd = { id: "Cup final", position: town.position("C"), count: 12, start: iso("09:00") };
  const planned = async () => (await server.read("/v1/trips?status=planned")).trips;
  expect(await server.post("/v1/crowds", crowd)).toMatchObject({ status: 201, body: { id: "Cup final", created: 12 } });
  expect(await server.post("/v1/crowds", crowd)).toMatchObject({ status: 200, body: { unchanged: 12 } });
  expect((await planned()).map(({ destination }) => destination)).toEqual(Array(12).fill(crowd.position));
  const refusal = async (fields) => (await server.post("/v1/crowds", { ...crowd, ...fields })).body.detail;
  expect(await refusal({ start: iso("07:00") })).toMatch(/^start: is before/);
  expect(await refusal({ position: [100, 10] })).toMatch(/^position: has no street/);

  await server.restart();
  expect((await server.read("/v1/crowds")).crowds).toMatchObject([{ id: "Cup final", status: "done" }]);
  expect((await server.delete("/v1/crowds/Cup final")).body).toMatchObject({ status: "undone", removed: 12 });
  expect(await planned()).toEqual([]);
});
