/** From a query's rows to alerts: rows are joined into spells, and spells are matched with the alerts there were. */
import type { Column } from "../../../backend/protocol/catalog.ts";
import type { ResultRow } from "../../../backend/protocol/queries.ts";
import { isLabel } from "../queries/cells.ts";
import type { TimedRow } from "../queries/row-table.ts";

/** A count that hovers about its limit is one alert, and not dozens. */
export const BRIDGED_MS = 30_000;
/** A forecast that moves a spell by less than this has not made another of it. */
const SAME_WITHIN_MS = 120_000;

export interface Spell {
  /** The same for rows that are about the same road, trip or whatever it is. */
  thing: string;
  start: number;
  end: number;
  /** Of its first row, with the highest that each number reaches. */
  values: ResultRow;
}

export interface Alert extends Spell {
  id: number;
  /** By the server's clock. */
  withdrawnAt?: number;
}

function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key)!.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function spellsOf(rows: Iterable<TimedRow>, columns: Column[], bridgedMs: number): Spell[] {
  const numbers = columns.filter(({ type }) => type === "number");
  const keyBy = (keys: Column[]) => (row: TimedRow) => JSON.stringify(keys.map(({ name }) => row.values[name]));
  const labels = columns.filter(isLabel);
  const byLabel = groupBy(
    [...rows].sort((a, b) => a.start - b.start),
    keyBy(labels),
  );
  // A number is a measure, unless rows with the same labels hold at once: then it is what tells them apart.
  const things = [...byLabel].flatMap(([thing, own]) =>
    own.some((row, index) => index > 0 && row.start < own[index - 1].end)
      ? [...groupBy(own, keyBy([...labels, ...numbers]))]
      : [[thing, own] as const],
  );

  const spells: Spell[] = [];
  for (const [thing, own] of things) {
    for (const { start, end, values } of own) {
      const last = spells.at(-1);
      if (last?.thing !== thing || start > last.end + bridgedMs) {
        spells.push({ thing, start, end, values: { ...values } });
        continue;
      }
      last.end = Math.max(last.end, end);
      for (const { name } of numbers) {
        if (values[name] !== null && (values[name] as number) > ((last.values[name] as number | null) ?? -Infinity)) {
          last.values[name] = values[name];
        }
      }
    }
  }
  return spells;
}

export interface Review {
  alerts: Alert[];
  fired: Alert[];
  withdrawn: Alert[];
}

let made = 0;

/** `spells` are all that the query now has from `coversFrom` on. */
export function review(before: Alert[], spells: Spell[], coversFrom: number, now: number): Review {
  const gap = (a: Spell, b: Spell) => Math.max(a.start - b.end, b.start - a.end);
  const pairs = groupBy(before, ({ thing }) => thing);
  const nearby = spells.flatMap((spell) =>
    (pairs.get(spell.thing) ?? [])
      .filter((alert) => gap(alert, spell) <= (alert.end <= coversFrom ? BRIDGED_MS : SAME_WITHIN_MS))
      .map((alert) => ({ alert, spell })),
  );
  const earlierOf = new Map<Spell, Alert>();
  const [taken, absorbed] = [new Set<Alert>(), new Set<Alert>()];
  for (const { alert, spell } of nearby.sort((a, b) => gap(a.alert, a.spell) - gap(b.alert, b.spell))) {
    if (gap(alert, spell) < 0) absorbed.add(alert);
    if (earlierOf.has(spell) || taken.has(alert)) continue;
    earlierOf.set(spell, alert);
    taken.add(alert);
  }

  const result: Review = { alerts: [], fired: [], withdrawn: [] };
  for (const spell of spells) {
    const earlier = earlierOf.get(spell);
    // The rows that it began with are final, and may have been forgotten.
    const start = earlier && earlier.start < coversFrom ? Math.min(earlier.start, spell.start) : spell.start;
    const alert = { ...spell, start, id: earlier?.id ?? ++made };
    result.alerts.push(alert);
    if (!earlier || earlier.withdrawnAt !== undefined) result.fired.push(alert);
  }
  for (const alert of before.filter((alert) => !taken.has(alert) && !absorbed.has(alert))) {
    if (alert.withdrawnAt !== undefined || alert.end <= coversFrom) result.alerts.push(alert);
    else if (alert.start < coversFrom) result.alerts.push({ ...alert, end: coversFrom });
    else result.withdrawn.push({ ...alert, withdrawnAt: now });
  }
  return { ...result, alerts: [...result.alerts, ...result.withdrawn] };
}
