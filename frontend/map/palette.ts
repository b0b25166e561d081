export type Theme = "light" | "dark";

/** For text on canvases. The style sheet's `--font` is the same. */
export const FONT =
  '11px -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", sans-serif';

/** The least count of each colour of the legend. */
export const COUNT_BANDS = [1, 2, 3, 5, 10];

export function bandOf(count: number): number {
  return COUNT_BANDS.findLastIndex((least) => count >= least);
}

/** The colours that are painted on canvases, where the style sheet does not reach. */
export interface Palette {
  ground: string;
  /** By rank. */
  roads: string[];
  /**
   * By band, after matplotlib's plasma and inferno. Lightness changes one way only, away from the ground, and width
   * grows with it, so the order can be read without telling hues apart.
   */
  traffic: string[];
  label: string;
  accent: string;
  selection: string;
  grid: string;
}

export const PALETTES: Record<Theme, Palette> = {
  light: {
    ground: "#f5f6f8",
    roads: ["#b0b8c6", "#b9c1cd", "#c0c7d2", "#cbd1da", "#dbdfe6"],
    traffic: ["#f2a83b", "#e8702a", "#c93a54", "#861f78", "#2c0b5c"],
    label: "#4d5768",
    accent: "#1760d6",
    selection: "#8dbcff",
    grid: "#e4e7ec",
  },
  dark: {
    ground: "#0e1219",
    roads: ["#4a566b", "#404b5e", "#394354", "#303948", "#242c39"],
    traffic: ["#9153d1", "#d9579b", "#f9855a", "#fdc23a", "#fbfbb0"],
    label: "#a3aec0",
    accent: "#6cb0ff",
    selection: "#245ba3",
    grid: "#29313e",
  },
};
