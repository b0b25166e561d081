import type { Measure } from "../../backend/protocol/view.ts";
import type { Palette } from "./palette.ts";

export interface Band {
  /** The least value in it. */
  least: number;
  label: string;
  colour: string;
  /** From 0 to 4. A heavier band is wider and lies on top, so the order can be read without telling hues apart. */
  weight: number;
}

/** How the values of a frame are coloured. A value of 0 is not drawn. */
export interface Scale {
  title: string;
  /** Rising. */
  bands: Band[];
  describe(value: number): string;
}

function rising(colours: string[], steps: [least: number, label: string][]): Band[] {
  return steps.map(([least, label], weight) => ({ least, label, colour: colours[weight], weight }));
}

export function scaleOf(measure: Measure | "difference", { traffic, calm, diverging }: Palette): Scale {
  const fromCalm = [calm, ...traffic.slice(1)];
  switch (measure) {
    case "count":
      return {
        title: "Vehicles on a segment",
        bands: rising(traffic, [
          [1, "1"],
          [2, "2"],
          [3, "3–4"],
          [5, "5–9"],
          [10, "10+"],
        ]),
        describe: (count) => `${count} vehicle${count === 1 ? "" : "s"}`,
      };
    case "load":
      return {
        title: "Share of the lanes filled, %",
        bands: rising(fromCalm, [
          [1, "≤ 15"],
          [16, "≤ 30"],
          [31, "≤ 50"],
          [51, "≤ 75"],
          [76, "> 75"],
        ]),
        describe: (percent) => `${percent} % full`,
      };
    case "delay":
      // A value is one more than the seconds lost.
      return {
        title: "Seconds lost on a segment",
        bands: rising(fromCalm, [
          [1, "< 5"],
          [6, "5+"],
          [16, "15+"],
          [31, "30+"],
          [61, "60+"],
        ]),
        describe: (value) => (value === 1 ? "no delay" : `${value - 1} s lost`),
      };
    case "difference": {
      const steps = [
        [-Infinity, "≤ −5", 4],
        [-4, "−4…−2", 2],
        [-1, "−1", 0],
        [1, "+1", 0],
        [2, "+2…+4", 2],
        [5, "≥ +5", 4],
      ] as const;
      return {
        title: "Vehicles: what happened less what was believed",
        bands: steps.map(([least, label, weight], band) => ({ least, label, weight, colour: diverging[band] })),
        describe: (change) => `${Math.abs(change)} ${change < 0 ? "fewer" : "more"} than believed`,
      };
    }
  }
}
