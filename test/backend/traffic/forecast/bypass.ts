import { drawMap } from "../../../support/draw-map.ts";

const MAIN = { highway: "primary", maxspeed: 50, oneway: "yes", name: "Main Street" };

/** From S to T: along Main Street, through a signal at C that lets 756 vehicles an hour pass, or by the bypass. */
export const drawBypass = () =>
  drawMap(
    `S-s-A-a-B-b-C-c-D-d-T
     .   |           |
     .   E-----e-----F`,
    {
      SA: { ...MAIN, lanes: 3 },
      AB: { ...MAIN, lanes: 1 },
      BC: { ...MAIN, lanes: 1 },
      CD: { ...MAIN, lanes: 1 },
      DT: { ...MAIN, lanes: 3 },
      AEFD: { ...MAIN, name: "Bypass", lanes: 1 },
    },
    { nodes: { C: { highway: "traffic_signals" } } },
  );
