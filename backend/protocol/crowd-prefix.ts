/** A booked crowd is an import, whose name is this and then the crowd's id. The page reads it here, without zod. */
export const CROWD_PREFIX = "crowd:";

/** The id of a crowd's trip. Numbers begin at 1, in the order of departure. */
export const tripOfCrowd = (crowd: string, number: number) => `${crowd}#${number}`;

/** Nothing for an id that no crowd's trip could have. */
export function crowdOfTrip(id: string): { crowd: string; number: number } | undefined {
  const parts = /^(.+)#([1-9]\d*)$/.exec(id);
  return parts ? { crowd: parts[1], number: Number(parts[2]) } : undefined;
}
