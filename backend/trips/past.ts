/** Rewriting the recent past, when a report shows that it did not go to plan. */
import type { Situation } from "./situation.ts";
import { isStanding, shifted, splitAtTime, unbrokenFrom, type Stretch } from "./stretches.ts";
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
 * lost its time on the last stretch of its route that it reached. An early one gained it evenly since `confirmedAt`.
 */
export function drivenBy({ followed, detour }: Whereabouts, at: number, confirmedAt: number, cti: number): Stretch[] {
  const drive = [...followed, ...detour];
  const lateMs = at - drive[drive.length - 1].exitAt;
  if (lateMs === 0) return drive;
  if (lateMs > 0) {
    const last = followed[followed.length - 1];
    return [...followed.slice(0, -1), { ...last, exitAt: last.exitAt + lateMs }, ...shifted(detour, lateMs)];
  }
  if (at <= drive[0].enterAt) return shifted(drive, lateMs); // It left before it said that it would.
  const earliest = Math.max(cti, drive[unbrokenFrom(drive)].enterAt);
  return hurried(drive, confirmedAt < at ? Math.max(earliest, confirmedAt) : earliest, at);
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
