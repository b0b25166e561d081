import type { Comparison, SavedWhatIf, WhatIfList } from "../../protocol/saved-what-ifs.ts";

const MOST_ROADS = 30;

export function figuresOf({ id, name, savedAt, result }: SavedWhatIf): WhatIfList["whatIfs"][number] {
  return { id, name, savedAt, at: result.at, summary: result.summary, totals: result.totals };
}

export function sideBySide(whatIfs: readonly SavedWhatIf[]): Comparison {
  const added = whatIfs.map(
    ({ result }) => new Map(result.roads.map(({ name, delayVehicleS: { before, after } }) => [name, after - before])),
  );
  const names = new Set(added.flatMap((byRoad) => [...byRoad.keys()]).filter(Boolean));
  const spreadOf = ({ addedVehicleS }: Comparison["roads"][number]) =>
    Math.max(...addedVehicleS.map(Number)) - Math.min(...addedVehicleS.map(Number));
  // A clock that stands still has one time for many states.
  const starts = whatIfs.map(({ result: { at, summary, totals } }) => [at, summary.trips, totals.delayVehicleS.before]);
  return {
    sameStart: new Set(starts.map(String)).size === 1,
    whatIfs: whatIfs.map((saved) => ({ ...figuresOf(saved), jams: saved.result.jams })),
    roads: [...names]
      .map((name) => ({ name, addedVehicleS: added.map((byRoad) => byRoad.get(name) ?? null) }))
      .filter((road) => spreadOf(road) > 0)
      .sort((a, b) => spreadOf(b) - spreadOf(a))
      .slice(0, MOST_ROADS),
  };
}
