import type { Correction, CorrectionRequest, Fit } from "../../../../backend/protocol/corrections.ts";
import type { Network } from "../../../map/network.ts";
import type { Tone } from "../../desk.ts";
import { counted, figure, roadTitle } from "../../wording.ts";
import { roadsOf } from "../wording.ts";

export const DIRECTIONS = { "one-way": "One-way", reversed: "Reversed", "two-way": "Two-way" };

export const FITS: Record<Exclude<Fit, "exact">, { name: string; tone: Tone; meaning: string }> = {
  moved: { name: "Moved", tone: "neutral", meaning: "The map has changed here, and its roads were found by shape." },
  partial: { name: "Fits in part", tone: "warning", meaning: "The present map lacks some of its roads." },
  lost: { name: "No longer fits", tone: "danger", meaning: "The present map lacks its roads, so it does nothing." },
};

/** What it sets. */
export function settingsOf({ lanes, kmh, capacityVph, greenShare, direction, bannedTurn }: CorrectionRequest): string {
  const parts = [
    bannedTurn && "Turn banned",
    direction && DIRECTIONS[direction],
    lanes && counted(lanes, "lane"),
    kmh && `${kmh} km/h`,
    capacityVph && `${figure(capacityVph)} vehicles/h`,
    greenShare && (greenShare < 1 ? `${Math.round(100 * greenShare)} % green` : "No signal"),
  ];
  return parts.filter(Boolean).join(" · ");
}

type Place = Pick<CorrectionRequest, "bannedTurn" | "segments" | "road">;

export function placeOf({ bannedTurn, segments = [], road }: Place, network: Network): string {
  const nameOf = (id: string) => network.names[network.indexOf(id) ?? -1];
  if (bannedTurn) return `${roadTitle(nameOf(bannedTurn.from))} into ${roadTitle(nameOf(bannedTurn.to))}`;
  return roadsOf(road === undefined ? segments.map(nameOf) : [road]);
}

export const titleOf = (correction: Correction, network: Network) =>
  correction.bannedTurn && correction.fit !== "lost" ? placeOf(correction, network) : roadsOf(correction.roads);
