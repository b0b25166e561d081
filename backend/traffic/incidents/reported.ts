/** The incident that a driver's report becomes. */
import type { Confirmation, IncidentKind, IncidentReportRequest } from "../../protocol/incident-reports.ts";
import type { IncidentRequest } from "../../protocol/incidents.ts";
import { MINUTE_MS } from "../../trips/trip.ts";

interface Presumption extends Pick<IncidentRequest, "effect" | "capacityShare" | "kmh"> {
  title: string;
  /** Without it, the incident lasts until it is ended. */
  minutes?: number;
}

/** Starting points for an operator who knows no more than the driver said. They are guesses, not measurements. */
const PRESUMED: Record<IncidentKind, Presumption> = {
  closed: { title: "Road closed", effect: "closed" },
  accident: { title: "Accident", effect: "capacity", capacityShare: 0.5, minutes: 45 },
  roadworks: { title: "Roadworks", effect: "capacity", capacityShare: 0.5, minutes: 480 },
  hazard: { title: "Hazard", effect: "speed", kmh: 30, minutes: 30 },
  jam: { title: "Jam", effect: "speed", kmh: 10, minutes: 20 },
};

export function requestFor(report: IncidentReportRequest, overrides: Confirmation, now: number): IncidentRequest {
  const { title, minutes, ...presumed } = PRESUMED[report.kind];
  const { effect = presumed.effect, start = now } = overrides;
  const placed = (overrides.segments ?? overrides.road ?? overrides.geometry) !== undefined;
  return {
    ...(!placed && { geometry: { type: "Point", coordinates: report.position }, heading: report.heading }),
    ...(effect === presumed.effect && presumed),
    end: minutes && start + minutes * MINUTE_MS,
    description: report.note ? `${title}: ${report.note}` : title,
    ...overrides,
    effect,
  };
}
