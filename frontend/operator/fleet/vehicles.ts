/** How the page names, addresses and describes a vehicle. */
import type { Leg } from "../../../backend/protocol/rounds.ts";
import type { FleetVehicle, Shift } from "../../../backend/protocol/vehicles.ts";
import { withQuery } from "../../api/requests.ts";
import type { Tone } from "../desk.ts";
import { duration, MINUTE_MS } from "../wording.ts";

/** A vehicle that is under way and has been silent for this long is pointed out. */
const SILENT_MS = 10 * MINUTE_MS;

export type Round = Shift["trips"][number];
type Named = { id: string; fleet?: string };

/** Two fleets may each have a vehicle of one id. */
export const keyOf = ({ id, fleet }: Named) => (fleet === undefined ? id : `${id}\n${fleet}`);

export const vehiclePath = ({ id, fleet }: Named, more = "", query = {}) =>
  withQuery(`/v1/vehicles/${encodeURIComponent(id)}${more}`, { fleet, ...query });

export const titleOf = ({ id, name }: FleetVehicle) => (name === undefined ? id : `${id} · ${name}`);

export const stopName = ({ name }: Leg, index: number) => name ?? `Stop ${index + 1}`;

export const particularsOf = ({ address, reference }: Leg) => [address, reference].filter(Boolean).join(" · ");

export const lateness = (lateS: number) => `${duration(Math.max(MINUTE_MS, 1000 * lateS))} late`;

export const STATES: Record<FleetVehicle["state"], { name: string; tone: Tone }> = {
  idle: { name: "Free", tone: "neutral" },
  planned: { name: "Not left", tone: "neutral" },
  driving: { name: "Driving", tone: "accent" },
  "at-stop": { name: "At a stop", tone: "accent" },
  stopped: { name: "Stopped", tone: "warning" },
  lost: { name: "Lost", tone: "danger" },
};

export const isUnderWay = ({ state }: FleetVehicle) => state !== "idle" && state !== "planned";

export const isSilent = (vehicle: FleetVehicle, now: number) =>
  isUnderWay(vehicle) && (!vehicle.contact || now - Date.parse(vehicle.contact.at) > SILENT_MS);

export function ago(at: string, now: number): string {
  const ms = now - Date.parse(at);
  return ms < MINUTE_MS ? "just now" : `${duration(ms)} ago`;
}

const SENDERS = { tracker: "Tracker", phone: "Phone", report: "Report" };
export const contactOf = ({ contact }: FleetVehicle, now: number) =>
  contact ? `${SENDERS[contact.by]} ${ago(contact.at, now)}` : "No contact";
