import { firstWhere } from "./state/sorted.ts";

/** A function of the rows that hold at an instant, kept up to date as they come and go, in any order. */
export interface Aggregate<In, Value, State = unknown> {
  start(): State;
  /** These two may modify the state that they are given. */
  add(state: State, payload: In): State;
  remove(state: State, payload: In): State;
  /** Asked only while there are rows. It must share nothing with the state that will be modified. */
  result(state: State): Value;
}

export type Compare<Item> = (a: Item, b: Item) => number;

const ascending = <Item>(a: Item, b: Item) => (a < b ? -1 : a > b ? 1 : 0);
const byJson = (a: unknown, b: unknown) => (a === b ? 0 : ascending(JSON.stringify(a), JSON.stringify(b)));

/** Keeps what `pick` takes from each row in order, for `read`. Items that `compare` finds equal go by their JSON. */
export function sorted<In, Item, Value>(
  pick: (payload: In) => Item,
  compare: Compare<Item>,
  read: (items: readonly Item[]) => Value,
): Aggregate<In, Value, Item[]> {
  const placeOf = (items: Item[], item: Item) =>
    firstWhere(items, (other) => (compare(other, item) || byJson(other, item)) >= 0);
  return {
    start: () => [],
    add(items, payload) {
      const item = pick(payload);
      items.splice(placeOf(items, item), 0, item);
      return items;
    },
    remove(items, payload) {
      items.splice(placeOf(items, pick(payload)), 1);
      return items;
    },
    result: read,
  };
}

export function minimum<In, Value extends number | string>(pick: (payload: In) => Value): Aggregate<In, Value> {
  return sorted(pick, ascending, (values) => values[0]);
}

export function maximum<In, Value extends number | string>(pick: (payload: In) => Value): Aggregate<In, Value> {
  return sorted(pick, ascending, (values) => values[values.length - 1]);
}

/** The first `k` rows in an order. */
export function top<Payload>(k: number, compare: Compare<Payload>): Aggregate<Payload, Payload[]> {
  return sorted(
    (payload) => payload,
    compare,
    (payloads) => payloads.slice(0, k),
  );
}

/** For a function that is not incremental. It is given all the rows, in an order that their content decides. */
export function gathered<In, Value>(compute: (payloads: In[]) => Value): Aggregate<In, Value> {
  return sorted(
    (payload: In) => ({ json: JSON.stringify(payload), payload }),
    (a, b) => ascending(a.json, b.json),
    (items) => compute(items.map(({ payload }) => payload)),
  );
}
