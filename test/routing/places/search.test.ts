import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadGazetteer } from "../../../routing/places/load-gazetteer.ts";
import { PlaceSearch } from "../../../routing/places/place-search.ts";
import { readGazetteer } from "../../../routing/places/read-gazetteer.ts";
import { drawMap, withFile } from "../../support/draw-map.ts";
import { scratchFolder } from "../../support/folders.ts";

const house = (number, street) => ({ "addr:housenumber": number, "addr:street": street });
const town = await drawMap(
  `A---B---C                     K---L
    h  i   |
   D---E---F  p q
       | j    r s
       G---H   t                  u`,
  {
    ABC: { name: "Rua de Camões" },
    DEF: { name: "Avenida de Santa Catarina", ref: "N 12" },
    CF: { name: "Goethe-Straße" },
    EG: { name: "St Mary's Road" },
    GH: { name: "Rua 31 de Janeiro" },
    KL: { name: "Rua de Camões" },
    BE: { name: "Södra Vägen" },
    AD: { name: "Vasagatan", highway: "pedestrian" },
  },
  {
    nodes: {
      h: house("12", "Rua de Camões"),
      i: house("12 A", "Rua de Camões"),
      j: house("10-14", "Rua 31 de Janeiro"),
      p: { amenity: "pharmacy", name: "Vitália", "name:ja": "東京薬局" },
      q: { highway: "bus_stop", name: "Vasagatan" },
      t: { place: "suburb", name: "Bonfim" },
      u: { place: "suburb", name: "Foz" },
    },
  },
);
const search = new PlaceSearch(town.graph, await withFile(town.xml, readGazetteer));

test.each([
  ["RUA DE CAMOES", "street Rua de Camões"],
  ["camões r.".normalize("NFD"), "street Rua de Camões"],
  ["camoes, portugal", "street Rua de Camões"],
  ["cmaoes", "street Rua de Camões"],
  ["av sta catrina", "street Avenida de Santa Catarina"],
  ["cata", "street Avenida de Santa Catarina"],
  ["n12", "street Avenida de Santa Catarina"],
  ["goethestr.", "street Goethe-Straße"],
  ["saint marys rd", "street St Mary's Road"],
  ["sodra vagen", "street Södra Vägen"],
  ["vasa gatan", "street Vasagatan"],
  ["12 camoes", "address Rua de Camões 12"],
  ["rua camões, nº 12 a", "address Rua de Camões 12 A"],
  ["rua camoes 999", "street Rua de Camões"],
  ["31 de janeiro", "street Rua 31 de Janeiro"],
  ["31 de janeiro 12", "address Rua 31 de Janeiro 10-14"],
  ["pharmacy", "place Vitália"],
  ["薬局", "place Vitália"],
  ["xylophone", undefined],
  [" ?! ", undefined],
])("%s finds %s", (text, expected) => {
  expect(search.find(text, 5).map(({ kind, name }) => `${kind} ${name}`)[0]).toBe(expected);
});

test("namesakes are told apart by their district, and the nearer is first", () => {
  const districts = (text, near) => search.find(text, 2, town.position(near)).map(({ detail }) => detail);
  expect([districts("camoes", "A"), districts("camoes", "L"), districts("camoes foz", "A")[0]]).toEqual([
    ["Bonfim", "Foz"],
    ["Foz", "Bonfim"],
    "Foz",
  ]);
});

test("a position is named by the nearest house or street, and by nothing off the map", () => {
  expect([town.position("i"), town.position("L"), [100, 10]].map((position) => search.at(position, 1))).toMatchObject([
    [{ name: "Rua de Camões 12 A", distanceM: 0 }],
    [{ name: "Rua de Camões", kind: "street", distanceM: 0 }],
    [],
  ]);
});

const BUILDINGS = `<osm>
  <way id="5"><nd ref="1"/><nd ref="9000000002"/><nd ref="1"/><tag k="addr:housenumber" v="7"/></way>
  <relation id="1"><member type="way" ref="5" role="house"/>
    <tag k="type" v="associatedStreet"/><tag k="name" v="Quay"/></relation>
  <relation id="2"><member type="way" ref="5" role="outer"/>
    <tag k="type" v="multipolygon"/><tag k="leisure" v="stadium"/><tag k="name" v="Arena"/></relation>
  <node id="1" lon="10" lat="50"/><node id="9000000002" lon="10.002" lat="50.002"/>
</osm>`;

test("buildings and relations are placed, though their nodes come last, and only within the box", async () => {
  expect(await withFile(BUILDINGS, readGazetteer)).toMatchObject({
    addresses: [{ street: "Quay", number: "7", position: [10.001, 50.001] }],
    landmarks: [{ name: "Arena", sort: "stadium", position: [10.002, 50.002] }],
  });
  const outside = await withFile(BUILDINGS, (file) => readGazetteer(file, [0, 0, 1, 1]));
  expect(outside).toEqual({ ways: [], addresses: [], landmarks: [] });
});

test("what was read is kept, and read again if that is damaged", async () => {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const load = () => withFile(BUILDINGS, (file) => loadGazetteer({ file, cacheDir: folder.path }));
  const first = await load();
  expect(await load()).toEqual(first);
  writeFileSync(join(folder.path, readdirSync(folder.path)[0]), "damaged");
  expect(await load()).toEqual(first);
});
