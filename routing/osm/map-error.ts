/** A map that cannot be used. The message is fit to show a user as it is. */
export class MapError extends Error {
  override name = "MapError";
}

/** Thrown by a reader, which does not know the file's name. The message reads on from it: "is truncated". */
export class ContentError extends Error {}

/** When Overpass runs out of time or memory, it still ends the document properly, with a remark. */
export function refuseUnfinished(remark: string): void {
  if (remark.includes("runtime error")) throw new ContentError(`is incomplete. Overpass said: ${remark.trim()}`);
}
