import { describe, expect, test } from "vitest";
import { readImport } from "../../../backend/formats/imports/read-import.ts";
import { readDwell } from "../../../backend/formats/imports/stop-times.ts";
import { offerFor } from "../../../backend/formats/imports/doubts.ts";
import { matchOf, misspelt } from "../../../backend/addresses/address-match.ts";
import { at, timeOfDay } from "../../support/times.ts";

const findAddress = async () => ({ position: [13.4, 52.5] });
const SETTING = { timeZone: "UTC", now: at("06:00"), fits: ([lon]) => lon < 20, findAddress };
const read = (lines, options = {}) => readImport(Buffer.from(lines.join("\n")), options, SETTING);
const clock = (time) => (time === undefined ? "" : timeOfDay(time).slice(0, 5));
const roundsIn = ({ trips }) =>
  trips.map(({ intent: { id, via, lastStop } }) => `${id}: ${[...via, lastStop].map(({ name }) => name).join(" ")}`);

describe("a sheet of stops", () => {
  test.each([
    ["09:00-11:00", "09:00-11:00"],
    ["9 – 11", "09:00-11:00"],
    ["9.30-11.15", "09:30-11:15"],
    ["0900-1130", "09:00-11:30"],
    ["9h30 à 11h", "09:30-11:00"],
    ["9am to 2pm", "09:00-14:00"],
    ["1-3pm", "13:00-15:00"],
    ["dalle 9 alle 11", "09:00-11:00"],
    ["11-1", "11:00-13:00"],
    ["22:00-02:00", "22:00-02:00"],
    ["before 10", "-10:00"],
    ["by noon", "-12:00"],
    ["10:15", "-10:15"],
    ["0.375", "-09:00"],
    ["after 14:00", "14:00-"],
    ["any time", "-"],
    ["2026-03-02 09:00-11:00", "09:00-11:00"],
    ["2026-03-02 10:00", "-10:00"],
    ["2026-03-02T09:00:00-01:00", "-10:00"],
    ["2026-03-02T09:00:00Z/2026-03-02T11:00:00Z", "09:00-11:00"],
  ])("has the time window %s", async (text, window) => {
    const { trips, rejections } = await read(["Van,Address,Time window", `1,Here,${text}`]);
    expect(rejections).toEqual([]);
    const { notBefore, dueBy } = trips[0].intent.lastStop;
    expect(`${clock(notBefore)}-${clock(dueBy)}`).toBe(window);
  });

  test.each([
    ["10", "Service time", 600],
    ["90", "dwellS", 90],
    ["90", "Dwell (s)", 90],
    ["7,5 min.", "Dwell", 450],
    ["1h30", "Dwell", 5400],
    ["0:10", "Dwell", 600],
    ["00:02:30", "Dwell", 150],
  ])("has the dwell %s under %s", (text, heading, seconds) => expect(readDwell(text, heading)).toBe(seconds));

  test("is grouped and ordered, starts at its depot, and keeps the rest of a round that has bad rows", async () => {
    const contents = await read([
      "Monday's deliveries",
      "Vehicle;Stop no.;Customer;Street;Service time;From;To",
      "van-1;2;B;Here;5;10:00;11:00",
      "van-2;1;C;Here;5;9:00;",
      "van-1;0;Yard;There;;8:15;",
      "van-1;1;A;Here;;;",
      "van-1;3;X;Here;soon;;",
      "van-1;4;Y;Here;5;14:00;9:00",
      ";5;Z;Here;5;;",
    ]);
    expect(roundsIn(contents)).toEqual(["van-1: A B", "van-2: C"]);
    expect(contents.trips.map(({ intent }) => clock(intent.departAt))).toEqual(["08:15", "08:30"]);
    expect(contents.rejections.map(({ row, cause }) => `${row} ${cause}`)).toEqual([
      '7 Service time: "soon" is not a duration such as 10 min',
      "8 To: ends before it begins",
      "9 Vehicle: is empty, so the stop is on no round",
    ]);
  });

  test("keeps a row with no number in its place, and has no stop for its totals", async () => {
    const lines = [
      "Van,Stop,Name,Address,Dwell",
      "1,,A,Here,5",
      "1,3,D,Here,5",
      "1,1,B,Here,5",
      "1,,C,Here,5",
      "Total,,,,20",
    ];
    const contents = await read(lines);
    expect([roundsIn(contents), contents.rejections]).toEqual([["1: A B C D"], []]);
  });

  test("names a date or a type of vehicle that it does not know as the sheet has it", async () => {
    const rows = ["Monday,1,Van,Here", "2026-03-02,2,Sprinter,Here", "2026-03-02,3,Van,Here"];
    const { trips, rejections } = await read(["Date,Van,Vehicle type,Address", ...rows]);
    expect(trips.map(({ intent }) => intent.vehicle)).toMatchObject([{ id: "3", class: "car" }]);
    expect(rejections.map(({ cause }) => cause)).toEqual([
      'Date: "Monday" is not a date such as 2026-03-02',
      expect.stringMatching(/^Vehicle type: "Sprinter" is not one of car, lorry, .*; .* --column class=/),
    ]);
  });

  test("may have merged cells, dates that only one order can book, and coordinates", async () => {
    const contents = await read([
      "Date,Van,Round,Name,Lat,Lon,Due by",
      "03/04/2026,a,1,A,52.5,13.4,9",
      ",,,B,52.5,13.4,10",
      ",b,1,C,52.5,13.4,10",
    ]);
    expect(roundsIn(contents)).toEqual(["a-1-2026-03-04: A B", "b-1-2026-03-04: C"]);
  });

  test("keeps a stop's address and reference, under Italian headings too, and is of the day that is given", async () => {
    const lines = ["Furgone;Ordine;Cliente;Indirizzo;Civico;Fascia oraria;Sosta (min)", "1;A-17;Rossi;Via Po;3;9-11;4"];
    const [{ intent }] = (await read(lines, { date: "2026-03-03" })).trips;
    expect(intent).toMatchObject({
      id: "1-2026-03-03",
      lastStop: { name: "Rossi", address: "Via Po 3", reference: "A-17", dwellS: 240, dueBy: at("35:00") },
    });
  });

  test("is not a tracker's export that has names and addresses", async () => {
    const { kind } = await read([
      "Device,Name,Time,Lat,Lon,Address,Duration h",
      "a,Van,2026-03-02 05:00,52.5,13.4,Here,1",
    ]);
    expect(kind).toBe("traces");
  });
});

describe("an address", () => {
  const place = (kind, name, detail, lon) => ({ kind, name, detail, position: [lon, 52.5] });
  const FOUND = [
    place("street", "High Street", "Upton", 13.1),
    place("street", "High Street", "Downton", 13.2),
    place("place", "High Street", "bus stop, Upton", 13.3),
    place("address", "High Street 12", "Upton", 13.4),
    place("street", "Mill Road", "Upton", 13.5),
    place("place", "Upton", "town", 13.6),
    place("street", "Via Giuseppe Verdi", "Upton", 13.7),
    place("street", "Via Verdi", "Downton", 13.8),
    place("street", "Rua de Santa Catarina", "Upton", 13.9),
  ];

  test.each([
    ["12 High St", [13.4]],
    ["Acme Ltd, High Street 12, 12345 Upton", [13.4]],
    ["High Street 12, Downton", [13.2]],
    ["High Street 14", [13.1, 13.2]],
    ["mill rd 3", [13.5]],
    ["Mill Road, 3/A, Upton", [13.5]],
    ["High Street, nº 12, Upton", [13.4]],
    ["V. G. Verdi 5", [13.7]],
    ["Via Verdi 5, Downton", [13.8]],
    ["Via Verdi 5, Upton", [13.8, 13.7]],
    ["R. Santa Catarina, 12 2º Esq", [13.9]],
    ["Rua Santa", []],
    ["Old Mill Road", []],
    ["Nowhere Lane 5, Upton", []],
  ])("%s is found only where it has that very name", (address, found) =>
    expect(matchOf(address, FOUND).fitting.map(({ position }) => position[0])).toEqual(found),
  );

  test.each([
    ["Mil Road 3", [13.5]],
    ["Hihg St 14", [13.1, 13.2]],
    ["Hill Lane", []],
  ])("%s may be a slip of the fingers", (address, found) =>
    expect(misspelt(address, FOUND).map(({ position }) => position[0])).toEqual(found),
  );

  test.each([
    ["near one namesake", [[13.201, 52.5]], "Downton", true],
    ["between them", [[13.145, 52.5]], "Upton", undefined],
    ["far from both", [[14, 52.5]], "Downton", undefined],
    ["that has no other stop", [], "Upton", undefined],
  ])("on a round %s is offered its candidates", (_, round, detail, suggested) => {
    const finding = { candidates: FOUND.slice(0, 2), plausible: 2, namesakes: true };
    const offer = offerFor({ message: "", address: "High Street", finding }, round);
    expect([offer.candidates[0].detail, offer.suggested]).toEqual([detail, suggested]);
  });
});
