/** An address that only the dispatcher can place, and what to offer for it. */
import { distanceM, type Position } from "../../../routing/graph/geo.ts";
import type { Finding } from "../../addresses/address-finder.ts";
import type { Rejection } from "../../protocol/imports.ts";
import { RowError } from "./sheet.ts";

const MOST_CANDIDATES = 6;
/** A candidate is suggested if it is this near to its round, and each of its rivals so many times as far. */
const SUGGESTED = { withinM: 5000, rivalsTimes: 3, rivalsBeyondM: 1000 };

type Unsure = Extract<Finding, { candidates: unknown }>;

export class Doubt extends RowError {
  readonly address: string;
  readonly finding: Unsure;

  /** `message` names the cell and its address, and is completed by `offerFor`. */
  constructor(message: string, address: string, finding: Unsure) {
    super(message);
    this.address = address;
    this.finding = finding;
  }
}

/** `round` is where the other stops of its round are, which says most about which namesake is meant. */
export function offerFor({ message, address, finding }: Doubt, round: Position[]): Omit<Rejection, "row"> {
  const measured = finding.candidates.map((place) => {
    const awayM = Math.min(...round.map((stop) => distanceM(stop, place.position)));
    return { ...place, distanceM: round.length > 0 ? Math.round(awayM) : undefined };
  });
  const plausible = measured.splice(0, finding.plausible).sort((a, b) => (a.distanceM ?? 0) - (b.distanceM ?? 0));
  const [bestM = Infinity, rivalM = Infinity] = plausible.map(({ distanceM = 0 }) => distanceM);
  const isClear =
    bestM <= SUGGESTED.withinM && rivalM > Math.max(SUGGESTED.rivalsTimes * bestM, SUGGESTED.rivalsBeyondM);
  const candidates = [...plausible, ...measured].slice(0, MOST_CANDIDATES);
  const listed = candidates
    .slice(0, 3)
    .map(({ name, detail }) => (detail ? `${name} (${detail})` : name))
    .join(" or ");
  const cause = finding.namesakes ? `is ambiguous: ${listed}` : `is not on the map${listed && `; is it ${listed}?`}`;
  return { cause: `${message} ${cause}`, address, candidates, ...(isClear && { suggested: true }) };
}
