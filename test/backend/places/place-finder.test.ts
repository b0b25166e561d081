import { expect, onTestFinished, test } from "vitest";
import { PlaceFinder } from "../../../backend/places/place-finder.ts";
import { drawTown } from "../../support/town.ts";

test("without the map's file, streets are still found, and the answer says that it is partial", async () => {
  const errors = [];
  const source = { map: (await drawTown()).buffer, file: "gone.osm", patienceMs: 60_000 };
  const finder = new PlaceFinder(source, (error) => errors.push(error.message));
  onTestFinished(() => finder.close());
  expect(await finder.find({ q: "hihg st" })).toMatchObject({ places: [{ name: "High Street" }], partial: true });
  expect(errors).toEqual(["The map gone.osm does not exist."]);
});
