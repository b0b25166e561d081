export type Theme = "light" | "dark";

/** For text on canvases. The style sheet's `--font` is the same. */
export const FONT =
  '11px -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", sans-serif';

export type Tone = "accent" | "good" | "warning" | "danger" | "forecast" | "neutral";
/** A tone, which follows the theme, or `#rrggbb`. */
export type Colour = Tone | (string & {});

export function colourOf(palette: Palette, colour: Colour = "accent"): string {
  return palette.tones[colour as Tone] ?? colour;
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
  /** In place of the first band, where that means that all is well. */
  calm: string;
  vehicle: { fill: string; edge: string };
  label: string;
  accent: string;
  selection: string;
  grid: string;
  /** The style sheet has the same, as `--accent` and so on. */
  tones: Record<Tone, string>;
  /** For the lines of a chart, after Okabe and Ito. */
  series: string[];
  /** From far fewer to far more, in blue and orange, which every kind of colour vision tells apart. */
  diverging: string[];
}

export const PALETTES: Record<Theme, Palette> = {
  light: {
    ground: "#f5f6f8",
    roads: ["#b0b8c6", "#b9c1cd", "#c0c7d2", "#cbd1da", "#dbdfe6"],
    traffic: ["#f2a83b", "#e8702a", "#c93a54", "#861f78", "#2c0b5c"],
    calm: "#7fb7c4",
    vehicle: { fill: "#ffffff", edge: "#161c27" },
    label: "#4d5768",
    accent: "#1760d6",
    selection: "#8dbcff",
    grid: "#e4e7ec",
    tones: {
      accent: "#1760d6",
      good: "#0a7046",
      warning: "#8a5100",
      danger: "#b3261e",
      forecast: "#6b3fc9",
      neutral: "#566173",
    },
    series: ["#1760d6", "#d55e00", "#00875f", "#b5528f", "#8a6d00", "#3f93c4"],
    diverging: ["#0b3f8f", "#2f7fd1", "#7db8e8", "#f2b05e", "#dd6b14", "#8f3200"],
  },
  dark: {
    ground: "#0e1219",
    roads: ["#4a566b", "#404b5e", "#394354", "#303948", "#242c39"],
    traffic: ["#9153d1", "#d9579b", "#f9855a", "#fdc23a", "#fbfbb0"],
    calm: "#34748a",
    vehicle: { fill: "#ffffff", edge: "#0e1219" },
    label: "#a3aec0",
    accent: "#6cb0ff",
    selection: "#245ba3",
    grid: "#29313e",
    tones: {
      accent: "#6cb0ff",
      good: "#54d69b",
      warning: "#f5bd5b",
      danger: "#ff9b93",
      forecast: "#bfa3ff",
      neutral: "#9ba7ba",
    },
    series: ["#6cb0ff", "#ff9d4d", "#3fd0a4", "#e79ac8", "#f0e442", "#a8dcf7"],
    diverging: ["#b5e2ff", "#56a9f5", "#2f6cb8", "#a85d1c", "#f5923a", "#ffdcab"],
  },
};
