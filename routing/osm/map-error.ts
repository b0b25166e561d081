/** A map that cannot be used. The message is fit to show a user as it is. */
export class MapError extends Error {
  override name = "MapError";
}

/** Thrown by a reader, which does not know the file's name. The message reads on from it: "is truncated". */
export class ContentError extends Error {}
