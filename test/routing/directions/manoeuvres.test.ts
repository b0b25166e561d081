import { describe, expect, test } from "vitest";
import { manoeuvresOf } from "../../../routing/directions/manoeuvres.ts";
import { wordingOf } from "../../../routing/directions/wording.ts";
import { drawMap } from "../../support/draw-map.ts";

async function drawRoads(picture, ways, options) {
  const { graph, router, request, position } = await drawMap(picture, ways, options);
  const all = (points) =>
    manoeuvresOf(graph, router.route(request(points)).legs[0], { destination: position(points[1]) });
  const word = (manoeuvre) => wordingOf(manoeuvre, { language: "en", drivingSide: graph.drivingSide });
  return { all, word, told: (points) => all(points).slice(1, -1).map(word) };
}

const oneWay = (tags) => ({ oneway: "yes", ...tags });

describe("streets", () => {
  test("a crossroads has turns, and nothing to say straight on", async () => {
    const { all, word, told } = await drawRoads(
      `
          C
          |
      A---B---D
          |
          E`,
      { ABD: { name: "High Street" }, CBE: { name: "Mill Lane", ref: "B7" } },
    );
    expect(all("AC").map((one) => [word(one), Math.round(one.distanceM), one.bearingBefore, one.bearingAfter])).toEqual(
      [
        ["Head east on High Street", 400, 0, 90],
        ["Turn left onto Mill Lane (B7)", 200, 90, 0],
        ["You have arrived at your destination", 0, 0, 0],
      ],
    );
    expect(told("AE")).toEqual(["Turn right onto Mill Lane (B7)"]);
    expect(told("AD")).toEqual([]);
  });

  test("a road that only bends says nothing, even where its ways meet or a driveway goes straight on", async () => {
    const name = "Winding Road";
    const { told } = await drawRoads(
      `
       A---B
           |
           C---D--X
               |
           F---E`,
      { AB: { name }, BCD: { name }, DEF: { name }, DX: { highway: "service" } },
    );
    expect(told("AF")).toEqual([]);
    expect(told("AX")).toEqual(["Go straight"]);
  });

  test("a road that turns at a junction must be stayed on, and one that ends says so", async () => {
    const { all, told } = await drawRoads(
      `
       A---B---C
           |
           D`,
      { ABD: { name: "High Street" }, BC: { name: "Mill Lane" } },
    );
    expect(told("AD")).toEqual(["Turn right to stay on High Street"]);
    expect(all("DC")[1]).toMatchObject({ type: "end of road", modifier: "right", name: "Mill Lane" });
  });

  test("a new name is told, unless it is only that of a bridge", async () => {
    const { told } = await drawRoads("A---B---C---D---E", {
      AB: { name: "High Street" },
      BC: { name: "Old Bridge" },
      CD: { name: "High Street" },
      DE: { name: "London Road" },
    });
    expect(told("AE")).toEqual(["Continue onto London Road"]);
  });

  test("another spelling is no new name", async () => {
    const ways = { AB: { name: "Rua de Camões" }, BC: { name: "Rua Camões" }, CD: { name: "RUA CAMÕES" } };
    expect((await drawRoads("A---B---C---D", ways)).told("AD")).toEqual([]);
  });

  test("a fork says which side to keep to", async () => {
    const { told } = await drawRoads(
      `
              C
      A---B
              D`,
      { AB: { name: "Stem" }, BC: { name: "Upper Road" }, BD: { name: "Lower Road" } },
    );
    expect([told("AC"), told("AD")]).toEqual([["Keep left onto Upper Road"], ["Keep right onto Lower Road"]]);
  });

  test("the destination's side of the road is told", async () => {
    const { all } = await drawRoads(
      `
         x
      A-----B
          y`,
      { AB: {} },
      { metresPerCell: 20 },
    );
    expect(["Ax", "Ay", "Bx", "AB"].map((ends) => all(ends).at(-1).modifier)).toEqual([
      "left",
      "right",
      "right",
      undefined,
    ]);
  });

  test("a ferry is taken and left", async () => {
    const { all, word, told } = await drawRoads("A---B-x-C---D", {
      AB: {},
      BC: { route: "ferry", motorcar: "yes", name: "Island Line" },
      CD: { name: "Quay" },
    });
    expect(told("AD")).toEqual(["Take the ferry Island Line", "Continue straight onto Quay"]);
    expect(word(all("Ax").at(-1))).toBe("You have arrived at your destination");
  });
});

describe("a junction that is drawn as several", () => {
  test("two turns across a median are a U-turn", async () => {
    const avenue = oneWay({ highway: "primary", name: "Avenue" });
    const { told } = await drawRoads(
      `
       F-------E-------D
       A-------B-------C`,
      { ABC: avenue, DEF: avenue, BE: {} },
      { metresPerCell: 20 },
    );
    expect(told("AF")).toEqual(["Make a U-turn and continue on Avenue"]);
  });

  test("a slip lane is the one turn that it makes", async () => {
    const { told } = await drawRoads(
      `
       A---B----C---D
              x |
                y
                E
                F`,
      {
        ABCD: { highway: "primary", name: "Avenue" },
        CEF: { highway: "primary", name: "Mill Lane" },
        BxE: oneWay({ highway: "primary_link" }),
      },
      { metresPerCell: 15 },
    );
    expect(told("AF")).toEqual(["Turn right onto Mill Lane"]);
  });

  test("a street that is staggered by a few metres is driven straight on", async () => {
    const { told } = await drawRoads(
      `
             E
      A------B
             C------D
             F`,
      { AB: { name: "High Street" }, CD: { name: "High Street" }, EBCF: { name: "Mill Lane" } },
      { metresPerCell: 10 },
    );
    expect(told("AD")).toEqual([]);
  });
});

describe("motorways", async () => {
  const link = (tags) => oneWay({ highway: "motorway_link", ...tags });
  const { all, told } = await drawRoads(
    `
     A---B-------------C---D
              e    h
            F--G-H---I`,
    {
      ABCD: { highway: "motorway", ref: "M1" },
      BeG: link({ destination: "Leeds;York", "destination:ref": "A64" }),
      HhC: link(),
      FGHI: { highway: "primary", name: "York Road" },
    },
    { nodes: { B: { highway: "motorway_junction", ref: "44" } } },
  );

  test("passing an exit and an entry says nothing", () => expect(told("AD")).toEqual([]));

  test("an exit has its number and its sign", () => {
    expect(told("AI")[0]).toBe("Take exit 44 towards A64: Leeds");
    expect(all("AI")[1]).toMatchObject({
      type: "off ramp",
      modifier: "slight right",
      destinations: "A64: Leeds, York",
    });
  });

  test("a ramp with no sign is known by the road that it merges with", () => {
    expect(told("FD")).toEqual(["Take the ramp on the left towards M1", "Merge left onto M1"]);
  });
});

describe("roundabouts", () => {
  const picture = `
        N
        |
        b
    W--a c--E
        d
        |
        S`;
  const arms = { Wa: { name: "West" }, Nb: { name: "North" }, Ec: { name: "East" }, Sd: { name: "South" } };
  const exits = ({ all }, from) => [..."WNES".replace(from, "")].map((to) => all(from + to)[1].exit);
  const ring = { junction: "roundabout" };

  test("exits are counted anticlockwise where traffic keeps right", async () => {
    const roads = await drawRoads(picture, { ...arms, adcba: ring }, { metresPerCell: 15 });
    expect(exits(roads, "S")).toEqual([3, 2, 1]);
    expect(roads.told("SW")).toEqual(["Enter the roundabout and take the 3rd exit onto West"]);
    expect(roads.told("cW")).toEqual(["Exit the roundabout onto West"]);
    expect(roads.told("Sb")).toEqual(["Enter the roundabout"]);
  });

  test("and clockwise where it keeps left", async () => {
    const roads = await drawRoads(picture, { ...arms, abcda: ring }, { metresPerCell: 15, drivingSide: "left" });
    expect(exits(roads, "S")).toEqual([1, 2, 3]);
  });

  test("a road that only leads in is no exit, and a ring's own name is used", async () => {
    const { told } = await drawRoads(picture, { ...arms, Ec: oneWay(), adcba: { ...ring, name: "Place Royale" } });
    expect(told("SW")).toEqual(["Enter Place Royale and take the 2nd exit onto West"]);
  });

  test.each([
    ["right", [3, 2, 1]],
    ["left", [1, 2, 3]],
  ])("a mini-roundabout's exits are counted for traffic on the %s", async (drivingSide, expected) => {
    const crossroads = `
          N
      W---x---E
          S`;
    const nodes = { x: { highway: "mini_roundabout" } };
    expect(exits(await drawRoads(crossroads, { WxE: {}, NxS: {} }, { nodes, drivingSide }), "S")).toEqual(expected);
  });
});
