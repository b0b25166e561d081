/** Rewriting the recent past, when a report shows that it did not go to plan. */
import type { Situation } from "./situation.ts";
import { endOf, isStanding, shifted, splitAtTime, standing, unbrokenFrom, type Stretch } from "./stretches.ts";
import type { Whereabouts } from "./whereabouts.ts";

/** Fits all of a drive after `from` into the time until `to`: stops are cut short first, and then it goes faster. */
function hurried(drive: Stretch[], from: number, to: number): Stretch[] {
  const [kept, rest] = splitAtTime(drive, from);
  const totalMs = (stretches: Stretch[]) => stretches.reduce((sum, { enterAt, exitAt }) => sum + exitAt - enterAt, 0);
  const standingMs = totalMs(rest.filter(isStanding));
  const drivingMs = totalMs(rest) - standingMs;
  const drivingShare = Math.min(1, (to - from) / (drivingMs || 1));
  const standingShare = Math.max(0, (to - from - drivingMs) / (standingMs || 1));
  let elapsedMs = 0;
  return kept.concat(
    rest.map((stretch) => {
      const enterAt = from + Math.round(elapsedMs);
      elapsedMs += totalMs([stretch]) * (isStanding(stretch) ? standingShare : drivingShare);
      return { ...stretch, enterAt, exitAt: from + Math.round(elapsedMs) };
    }),
  );
}

/**
 * One connected drive that ends at the vehicle's whereabouts at `at`, changing as little as it can. A late vehicle
 * lost its time at the last point of its route that it reached. An early one gained it evenly since `sightedAt`.
 */
export function drivenBy({ followed, detour }: Whereabouts, at: number, sightedAt: number, cti: number): Stretch[] {
  const drive = [...followed, ...detour];
  const lateMs = at - drive[drive.length - 1].exitAt;
  if (lateMs === 0) return drive;
  if (lateMs > 0) {
    const { exitAt } = followed[followed.length - 1];
    return [...followed, standing(endOf(followed), exitAt, exitAt + lateMs), ...shifted(detour, lateMs)];
  }
  if (at <= drive[0].enterAt) return shifted(drive, lateMs); // It left before it said that it would.
  const earliest = Math.max(cti, drive[unbrokenFrom(drive)].enterAt);
  return hurried(drive, sightedAt < at ? Math.max(earliest, sightedAt) : earliest, at);
}

/** A difference in time this small comes from rounding or from the last digits of a position, and is not news. */
const NEGLIGIBLE_MS = 100;

/** Keeps the believed times of leaving each segment, for as far as the route is the same, where they have hardly moved. */
export function steadied(known: Stretch[], believed: Stretch[]): Stretch[] {
  const leaves = ({ segment }: Stretch, index: number, drive: Stretch[]) => drive.at(index + 1)?.segment !== segment;
  const exits = believed.filter(leaves).reverse();
  const drive = [...known];
  for (let index = 0; index < drive.length; index++) {
    if (!leaves(drive[index], index, drive)) continue;
    const [stretch, next, was] = [drive[index], drive.at(index + 1), exits.pop()];
    if (was?.segment !== stretch.segment) break;
    const movedMs = Math.abs(was.exitAt - stretch.exitAt);
    const fits = stretch.enterAt <= was.exitAt && (!next || (!next.broken && was.exitAt <= next.exitAt));
    if (stretch.parked || movedMs === 0 || movedMs > NEGLIGIBLE_MS || !fits) continue;
    drive[index] = { ...stretch, exitAt: was.exitAt };
    if (next) drive[index + 1] = { ...next, enterAt: was.exitAt };
  }
  return drive;
}

/**
 * The drive as it was believed up to the CTI, and as it is now known from there on. Where the two do not meet, the
 * vehicle jumps, or reappears after a gap: the price of keeping what was promised to be final.
 */
export function keepingFinal(believed: Stretch[], known: Stretch[], { cti, network }: Situation): Stretch[] {
  const parting = known.findIndex((stretch, index) => stretch !== believed[index]);
  if (parting >= 0 && known[parting].enterAt >= cti && (believed.at(parting)?.enterAt ?? cti) >= cti) return known;

  const final = splitAtTime(believed, cti)[0].filter(({ enterAt }) => enterAt < cti);
  const end = known[known.length - 1];
  const [next = { ...end, fromM: end.toM, enterAt: cti, exitAt: cti }, ...rest] = splitAtTime(known, cti)[1];
  // What is joined up below is driven, and a stay is not.
  if (final.at(-1)?.parked)
    final.push(standing(endOf(final), final[final.length - 1].exitAt, final[final.length - 1].exitAt));
  const last = final.pop();
  if (!last) return [{ ...next, broken: false }, ...rest];

  const unbroken = { ...next, broken: false };
  if (last.exitAt === next.enterAt && last.segment === next.segment) {
    return [...final, { ...last, toM: Math.max(last.fromM, next.fromM) }, unbroken, ...rest];
  }
  if (last.exitAt === next.enterAt && network.adjoins(last.segment, next.segment)) {
    return [...final, { ...last, toM: network.lengthOf(last.segment) }, { ...unbroken, fromM: 0 }, ...rest];
  }
  return [...final, last, { ...next, broken: true }, ...rest];
}
