import { drawMap } from "../../../support/draw-map.ts";

export const PICTURE = `
  S---A-----B-----C---T
  ....|...........|
  ....D-----E-----F
  ....|...........|
  ....G-----------H`;

/** From S to T: Main Street, then Back Street, which runs only the other way, and then the long way round. */
export const WAYS = {
  SA: { name: "West Road" },
  CT: { name: "East Road" },
  ABC: { name: "Main Street", highway: "secondary" },
  FED: { name: "Back Street", oneway: "yes", lanes: 3 },
  ADG: {},
  CFH: {},
  GH: { name: "Long Way", maxspeed: 20 },
};

export const drawBlock = (ways = WAYS) => drawMap(PICTURE, ways);
