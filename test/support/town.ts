import { drawMap } from "./draw-map.ts";

/** 36 km/h, so that a cell of a drawn map takes ten seconds. */
export const STEADY = { model: "constant", kmh: 36 };

/** Capitals are junctions, 400 m or 40 s apart. Small letters are points half way along. */
export const drawTown = (highStreet = "High Street") =>
  drawMap(
    `A-a-B-b-C-c-D-d-E
     |   |   |   |   |
     e   f   g   h   i
     |   |   |   |   |
     F-j-G-k-H-l-I-m-J`,
    {
      ABCDE: { highway: "primary", name: highStreet },
      FGHIJ: { name: "Rua de Camões" },
      AF: {},
      BG: { name: "<b>O'Neil</b>" },
      CH: {},
      DI: { oneway: "yes" },
      EJ: {},
    },
  );

/** `1:65:66` is the segment from A to B. */
export const lettersOf = (id) => String.fromCharCode(...id.split(":").slice(1).map(Number));
