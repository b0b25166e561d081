/** When in the day a matrix's vehicles leave: a row for each period. */
import { DAYS, MOST_PERIODS, type ProfilePeriod, type ProfileQuery } from "../../protocol/demand.ts";
import { Problem } from "../../protocol/problem.ts";
import { MOST_PROFILES } from "../../traffic/background/model.ts";
import { option, quoted, RowError } from "../imports/sheet.ts";
import { sampleOf, textOf } from "../rows/cells.ts";
import { openRowUpload } from "../rows/row-file.ts";
import { Table } from "../rows/table.ts";
import { DAY_MIN, readClocks, readDays } from "./day-parts.ts";

const FIELDS = {
  from: ["(from|start|begin)(time|hour)?", "time|hour|timeofday|hourofday|period|interval|tid|timme|stunde|zeit|hora"],
  to: ["(to|end|until)(time|hour)?"],
  share: ["(share|fraction|proportion|andel|anteil)(percent|pct)?", "percent(age)?|pct|factor|weight|value"],
  days: ["days?|daytype|weekday|dayofweek"],
  profile: ["(time)?profile(id|name)?"],
};
const USUAL_PROFILE = "default";

type ProfileTable = Table<keyof typeof FIELDS>;
type Given = Omit<ProfilePeriod, "toMin"> & { toMin?: number; row: number };

const kindOf = ({ profile, days }: Given) => `${profile}\n${days.join()}`;

/** A row with no end lasts for the shortest step between the file's rows, so that a gap in it stays a gap. */
function stepMinOf(rows: Given[]): number {
  const starts = [...new Set(rows.map(({ fromMin }) => fromMin))].sort((a, b) => a - b);
  return starts.length > 1 ? Math.min(...starts.slice(1).map((start, i) => start - starts[i])) : 60;
}

/** One that runs past midnight is cut there, and its second part is on the days that follow. */
function cutAtMidnight({ row, toMin: end = 0, ...period }: Given): ProfilePeriod[] {
  const toMin = end % DAY_MIN || DAY_MIN;
  if (toMin > period.fromMin) return [{ ...period, toMin }];
  const before = (DAY_MIN - period.fromMin) / (DAY_MIN - period.fromMin + toMin);
  const days = DAYS.filter((_, index) => period.days.includes(DAYS[(index + 6) % 7]));
  return [
    { ...period, toMin: DAY_MIN, share: period.share * before },
    { ...period, days, fromMin: 0, toMin, share: period.share * (1 - before) },
  ];
}

const totalsOf = (periods: ProfilePeriod[], profile: string) =>
  DAYS.map((day) =>
    periods.reduce((sum, one) => sum + (one.profile === profile && one.days.includes(day) ? one.share : 0), 0),
  );

/** Brings one profile's shares to fractions of the matrix, and says how they were read. */
function scale(periods: ProfilePeriod[], profile: string, stated: ProfileQuery["shares"], table: ProfileTable): void {
  const totals = totalsOf(periods, profile);
  const most = Math.max(...totals);
  const kind = stated ?? (most <= 1.05 ? "factors" : Math.abs(most - 100) <= 2 ? "percent" : "weights");
  const divisor = { factors: 1, percent: 100, weights: most || 1 }[kind];
  for (const period of periods) if (period.profile === profile) period.share = +(period.share / divisor).toPrecision(9);

  const whose = `The shares${profile === USUAL_PROFILE ? "" : ` of ${quoted(profile)}`}`;
  const sum = +most.toPrecision(4);
  if (!stated && kind === "weights") {
    const remedy = `If they are factors of a matrix for one hour, give ${option("shares", "factors")}`;
    table.warnings.add(`${whose} add up to ${sum}, and were scaled to add up to 1. ${remedy}.`);
  } else if (Math.abs(most / divisor - 1) > 0.05) {
    table.warnings.add(`${whose} add up to ${Math.round((100 * most) / divisor)} % of the matrix on the busiest day.`);
  }
  const idle = DAYS.filter((_, index) => totals[index] === 0);
  if (idle.length > 0) table.warnings.add(`${whose} give no traffic on ${idle.join(", ")}.`);
}

export async function readProfile(bytes: Uint8Array, options: ProfileQuery) {
  const table: ProfileTable = new Table(await openRowUpload(bytes), FIELDS, options);
  table.need("from");
  table.need("share");
  const heading = table.heading("share") ?? "";
  const bare = (cell: unknown) => (typeof cell === "string" ? cell.replace(/\s*%$/, "") : cell);
  const sample = sampleOf(table.file, heading).map(([row, cell]) => ({ row, cells: new Map([[heading, bare(cell)]]) }));
  const readNumber = await table.numbers(heading, { ...table.file, sample });
  const signed = sampleOf(table.file, heading).some(([, cell]) => bare(cell) !== cell);
  const readShare = (cell: unknown) => {
    const share = readNumber(bare(cell));
    if (share < 0) throw new RowError(`${quoted(textOf(cell))} is below 0`);
    return share;
  };
  const clocks = (cell: unknown) => readClocks(textOf(cell).trim());
  const [rows, profiles, seen] = [[] as Given[], new Set<string>(), new Map<string, number>()];

  await table.each((entry) => {
    if (/^(total|sum)$/i.test(table.text(entry, "from") ?? "")) return;
    const [start, end] = table.required(entry, "from", clocks);
    const given: Given = {
      row: entry.row,
      profile: table.text(entry, "profile") ? table.id(entry, "profile") : USUAL_PROFILE,
      days: table.value(entry, "days", (cell) => readDays(textOf(cell))) ?? [...DAYS],
      fromMin: start % DAY_MIN,
      toMin: table.value(entry, "to", clocks)?.[0] ?? end,
      share: table.required(entry, "share", readShare),
    };
    if (given.toMin === start && start > 0) throw table.fault("to", "is the same as the start");
    const key = `${kindOf(given)}\n${given.fromMin}`;
    if (seen.has(key)) throw table.fault("from", `is also that of ${table.noun} ${seen.get(key)}, on the same days`);
    if (!profiles.has(given.profile) && profiles.size === MOST_PROFILES)
      throw table.fault("profile", `is one more than the ${MOST_PROFILES} that there may be`);
    if (rows.length === MOST_PERIODS) throw new Problem("too-large", `body: has over ${MOST_PERIODS} periods`);
    if (start === DAY_MIN && given.toMin === undefined)
      table.warnings.add(
        "Each time was read as the start of its period, and 24 as midnight. If they are ends, add starts.",
      );
    seen.set(key, entry.row);
    profiles.add(given.profile);
    rows.push(given);
  });

  table.refuseIfEmpty(rows.filter(({ share }) => share > 0).length, "shares above 0");
  const open = rows.filter(({ toMin }) => toMin === undefined);
  const stepMin = stepMinOf(open);
  if (open.length > 0) table.warnings.add(`Each period with no end was taken to last ${stepMin} minutes.`);
  const periods = rows.flatMap((row) => cutAtMidnight({ ...row, toMin: row.toMin ?? row.fromMin + stepMin }));
  const stated = options.shares ?? (signed || /%|percent|pct/i.test(heading) ? "percent" : undefined);
  for (const profile of profiles) scale(periods, profile, stated, table);
  table.warnOfUnread();
  return { periods, outcome: table.outcome(rows.length) };
}
