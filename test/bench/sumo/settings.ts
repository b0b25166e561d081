import { statSync } from "node:fs";
import { z } from "zod";
import { UsageError, userPath } from "../../../backend/cli/flags.ts";
import { POLICIES } from "./drive.ts";
import { BASELINES } from "./simulation.ts";

const USUAL_MODES = ["empty", "static", "live", "reactive", ...POLICIES];
/** What the two groups of drivers are compared with, so these are run whether asked for or not. */
const PARTIAL_MODES = ["static", "live", "live-declaring"];

const USUAL = { trips: 5000, share: 0.3, modes: USUAL_MODES, needs: [] };
const BY_CASE = {
  partial: { ...USUAL, needs: PARTIAL_MODES },
  background: { trips: 8000, share: 0.02, modes: ["fastest"], needs: ["static", "live-declaring"] },
};

const listOf = (item) =>
  z
    .string()
    .transform((text) => text.split(",").map((part) => part.trim()))
    .pipe(z.array(item));
const Whole = z
  .string()
  .regex(/^\d{1,9}$/, "must be a whole number")
  .transform(Number);
const isBox = (box) => box.length === 4 && box[0] < box[2] && box[1] < box[3];

const Flags = z.object({
  map: z
    .string("must name an OSM extract")
    .transform((path) => userPath(path))
    .refine((path) => statSync(path, { throwIfNoEntry: false })?.isFile(), "there is no such file"),
  bbox: listOf(z.coerce.number()).refine(isBox, "must be west,south,east,north").optional(),
  trips: Whole.pipe(z.number().min(20, "must be at least 20")).optional(),
  seeds: listOf(Whole).default([1]),
  case: z.enum(["rush", "partial", "closure", "ahead", "background"]).default("rush"),
  modes: listOf(z.enum([...Object.keys(BASELINES), ...POLICIES])).optional(),
  share: z.coerce.number().min(0.01).max(0.95).optional(),
  others: z.enum(["static", "live"]).default("static"),
  lefthand: z.boolean().default(false),
  work: z
    .string()
    .transform((path) => userPath(path))
    .optional(),
  "serve-flags": z.string().optional(),
});

export function settingsOf(options) {
  const { data, error } = Flags.safeParse(options);
  if (error) throw new UsageError(error.issues.map(({ path, message }) => `--${path[0]}: ${message}`).join("\n"));
  const { "serve-flags": given, ...flags } = data;
  const partial = flags.case === "partial";
  const usual = BY_CASE[flags.case] ?? USUAL;
  const share = flags.case in BY_CASE ? (flags.share ?? usual.share) : 1;
  return {
    ...flags,
    trips: flags.trips ?? usual.trips,
    share,
    noticeS: flags.case === "ahead" ? 900 : 0,
    modes: [...new Set([...usual.needs, ...(flags.modes ?? usual.modes)])],
    serveFlags: given?.split(" ").filter(Boolean) ?? (partial ? ["--declared-share", `${share}`] : []),
  };
}
