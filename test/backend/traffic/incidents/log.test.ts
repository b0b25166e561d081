import { once } from "node:events";
import { beforeEach, expect, test } from "vitest";
import { Intent } from "../../../../backend/protocol/trips.ts";
import { useDatabase } from "../../../support/databases.ts";
import { drawMap } from "../../../support/draw-map.ts";
import { at } from "../../../support/times.ts";
import { drawTown, lettersOf, STEADY } from "../../../support/town.ts";

const town = await drawTown();
const stored = useDatabase();
beforeEach(() => stored.clear());

function write({ journal }, id, more = {}) {
  const { position, knownAt, cti } = journal.live.mark;
  const segments = [town.index("BC")];
  const incident = { id, revision: 1, knownAt, start: at("08:00"), end: Infinity, effect: "closed", segments, ...more };
  const openedPosition = journal.live.incidentRevision(id)?.openedPosition ?? position + 1;
  journal.append({ position: position + 1, knownAt, cti, incident, openedPosition });
  return journal.settled();
}

test("a restart reads the latest revision of the incidents that last to the horizon", async () => {
  const before = await stored.start(town);
  const { live } = before.journal;
  await write(before, "open", { description: "\0 \ud800 {'\"} 🚧" });
  await write(before, "short");
  await write(before, "short", { revision: 2, end: at("08:30") });
  await write(before, "later", { effect: "speed", kmh: 30, start: at("13:00"), end: at("14:00") });
  await write(before, "withdrawn", { start: at("13:00"), end: at("13:00") });
  const held = live.incidents;
  await before.dispatcher.setClock(at("08:10"));
  expect(live.incidents).toBe(held);

  await before.dispatcher.setClock(at("12:00"));
  expect([[...held.keys()], [...live.incidents.keys()]]).toEqual([
    ["open", "short", "later"],
    ["open", "later"],
  ]);
  expect((await stored.start(town)).journal.live.incidents).toEqual(live.incidents);
});

test.each([
  ["before", 1],
  ["after", 2],
])("when a commit fails %s it is stored, memory follows the store", async (when, revision) => {
  let failing = false;
  const wrap = (store) => {
    const append = store.append.bind(store);
    store.append = async (records) => {
      if (!failing || when === "after") await append(records);
      if (failing) throw new Error("The connection was lost");
    };
    return store;
  };
  const traffic = await stored.start(town, { wrap });
  await write(traffic, "works");
  failing = true;
  const recovered = once(traffic.journal, "recovered");
  const writing = write(traffic, "works", { revision: 2, segments: [town.index("GH")] });
  expect(traffic.journal.live.incidents.get("works").revision).toBe(2);
  await expect(writing).rejects.toMatchObject({ code: "unavailable" });
  await recovered;
  expect(traffic.journal.live.incidents.get("works").revision).toBe(revision);
  expect((await stored.start(town)).journal.live.incidents).toEqual(traffic.journal.live.incidents);
});

test("a request whose answer was lost with its commit can be sent again", async () => {
  let failures = 1;
  const wrap = (store) => {
    const append = store.append.bind(store);
    store.append = async (records) => {
      await append(records);
      if (records[0].incident && failures-- > 0) throw new Error("The connection was lost");
    };
    return store;
  };
  const { incidents, journal } = await stored.start(town, { wrap });
  const request = { id: "works", road: "High Street", effect: "closed" };
  const recovered = once(journal, "recovered");
  await expect(incidents.open(request)).rejects.toMatchObject({ code: "unavailable" });
  await recovered;
  expect(await incidents.open(request)).toMatchObject({ created: false, incident: { revision: 1 } });
  expect(await (await stored.start(town)).incidents.end("works")).toMatchObject({ revision: 2 });
});

test("a subscriber is not sent a CTI for an incident, and a listener is told of trips alone", async () => {
  const traffic = await stored.start(town);
  const [deliveries, changes] = [[], []];
  (await traffic.subscribe({ road: "Rua de Camões" })).start((delivery) => deliveries.push(delivery));
  traffic.journal.live.onChange = (id, before, after) => changes.push([id, before?.revision, after?.revision]);
  await write(traffic, "works", { segments: [town.index("EJ")] });
  expect(deliveries).toHaveLength(1);
  const [start, destination] = ["a", "b"].map(town.position);
  await traffic.dispatcher.book(Intent.parse({ id: "van", start, destination, speed: STEADY }));
  expect(changes).toEqual([["van", undefined, 1]]);
  expect([...traffic.journal.live.trips()].map(({ id }) => id)).toEqual(["van"]);
});

test("on a newer map an incident is on the segment with the same id, or else on those under its line", async () => {
  const before = await stored.start(town);
  for (const letters of ["AB", "BC", "DE", "GH"]) await write(before, letters, { segments: [town.index(letters)] });
  const newer = await drawMap(
    `A---B-X-C---D---E
     |   | | |
     |   | Y |
     |   |   |
     F---G   H`,
    { ABXCDE: { name: "Renamed Street" }, AFG: {}, BG: {}, CH: {}, XY: {} },
  );
  const { journal, atlas } = await stored.start(newer);
  const letters = (segments = []) => segments.map((segment) => lettersOf(atlas.idOf(segment))).join();
  const places = [...journal.live.incidents.values()].map((one) => [letters(one.segments), letters(one.unmapped)]);
  expect(places).toEqual([
    ["AB", ""],
    ["BX,XC", ""],
    ["CE", ""],
    ["", "GH"],
  ]);
  expect(journal.live.incidents.get("AB").segments).toEqual([newer.index("AB")]);
});
