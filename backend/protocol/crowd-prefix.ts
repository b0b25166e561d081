/** A booked crowd is an import, whose name is this and then the crowd's id. The page reads it here, without zod. */
export const CROWD_PREFIX = "crowd:";
