import type { Place, Span } from "../../routing/graph/roads.ts";

export interface Waymarked extends Span {
  /** Set where the span ends at one of the trip's vias: which, counting from 1. */
  via?: number;
  /** The vehicle stands off the road, at the planned stop that it last came to. */
  parked?: boolean;
}

/**
 * A part of one segment that is driven at one speed, or stood on. A drive is a list of them, each beginning when and
 * where the last one ended unless it is `broken`. This is the form that decisions work on; `Plan` is the one kept.
 */
export interface Stretch extends Waymarked {
  enterAt: number;
  exitAt: number;
  /** A jump or a gap in time comes before this stretch. */
  broken?: boolean;
}

export function isStanding({ fromM, toM }: Span): boolean {
  return fromM === toM;
}

export function standing({ segment, offsetM }: Place, enterAt: number, exitAt: number): Stretch {
  return { segment, fromM: offsetM, toM: offsetM, enterAt, exitAt };
}

export function parked(place: Place, enterAt: number, exitAt: number): Stretch {
  return { ...standing(place, enterAt, exitAt), parked: true };
}

export function startOf([first]: readonly Span[]): Place {
  return { segment: first.segment, offsetM: first.fromM };
}

export function endOf(spans: readonly Span[]): Place {
  const { segment, toM } = spans[spans.length - 1];
  return { segment, offsetM: toM };
}

export function shifted(drive: readonly Stretch[], byMs: number): Stretch[] {
  return drive.map((stretch) => ({ ...stretch, enterAt: stretch.enterAt + byMs, exitAt: stretch.exitAt + byMs }));
}

/** The index at which the drive's last connected part begins. A stay at a planned stop is no break. */
export function unbrokenFrom(drive: readonly { broken?: boolean; parked?: boolean }[]): number {
  return Math.max(
    0,
    drive.findLastIndex(({ broken, parked }) => broken && !parked),
  );
}

/** A drive in two parts. */
export type Split = [behind: Stretch[], ahead: Stretch[]];

function split(drive: readonly Stretch[], index: number, offsetM: number, time: number): Split {
  const { via, broken, ...stretch } = drive[index];
  return [
    [...drive.slice(0, index), { ...stretch, toM: offsetM, exitAt: time, broken }],
    [{ ...stretch, fromM: offsetM, enterAt: time, via }, ...drive.slice(index + 1)],
  ];
}

/** Either part may be empty. */
export function splitAtTime(drive: readonly Stretch[], time: number): Split {
  const index = drive.findIndex(({ exitAt }) => exitAt > time);
  if (index < 0) return [[...drive], []];
  const { fromM, toM, enterAt, exitAt } = drive[index];
  if (enterAt >= time) return [drive.slice(0, index), drive.slice(index)];
  return split(drive, index, fromM + ((toM - fromM) * (time - enterAt)) / (exitAt - enterAt), time);
}

/** Splits where the drive first reaches an offset within one of its stretches. Neither part is empty. */
export function splitAtOffset(drive: readonly Stretch[], index: number, offsetM: number): Split {
  const { fromM, toM, enterAt, exitAt } = drive[index];
  const share = toM > fromM ? (offsetM - fromM) / (toM - fromM) : 0;
  return split(drive, index, offsetM, Math.round(enterAt + (exitAt - enterAt) * share));
}

/** Whether two lists of spans drive the same segments, wherever they stand or are cut. */
export function sameRoute(one: readonly Span[], other: readonly Span[]): boolean {
  const roadsOf = (spans: readonly Span[]) =>
    spans
      .filter((span) => !isStanding(span))
      .map(({ segment }) => segment)
      .filter((segment, i, all) => segment !== all[i - 1]);
  const [a, b] = [roadsOf(one), roadsOf(other)];
  return a.length === b.length && a.every((segment, index) => segment === b[index]);
}
