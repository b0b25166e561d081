import type { Detector } from "../../../backend/protocol/detectors.ts";
import type { Comparison } from "../../../backend/protocol/flows.ts";
import type { Tone } from "../desk.ts";
import { figure } from "../wording.ts";

export const STATUSES: Record<Detector["status"], { name: string; tone: Tone }> = {
  working: { name: "Working", tone: "good" },
  new: { name: "No readings yet", tone: "neutral" },
  silent: { name: "Silent", tone: "danger" },
  "stuck-at-zero": { name: "Stuck at zero", tone: "danger" },
  stuck: { name: "Stuck", tone: "danger" },
  impossible: { name: "Impossible", tone: "danger" },
  "off-map": { name: "Off the map", tone: "danger" },
};

export const BASES: Record<Comparison["basis"], string> = {
  detector: "Counted by a detector here.",
  model: "No count here: the figure is the matrix's, scaled to the detectors elsewhere.",
  declared: "Only declared trips are known here. There may be many more vehicles.",
  unknown: "No detector, matrix or declared trip says anything of this road. It is unknown, not empty.",
};

export const vph = (value: number | null) => (value === null ? "–" : figure(Math.round(value)));

/** Declared trips alone are a floor. */
export function modelled({ modelledVph, backgroundVph }: Comparison): string {
  return modelledVph === null ? "Unknown" : `${backgroundVph === null ? "≥ " : ""}${vph(modelledVph)}`;
}

export const gehTone = (geh: number): Tone => (geh < 5 ? "good" : geh < 10 ? "warning" : "danger");
