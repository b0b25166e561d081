/** One value that outlasts a reload. */
export interface Shelf<Value> {
  read(): Value | undefined;
  write(value: Value | undefined): void;
}

type Store = Pick<Storage, "getItem" | "setItem" | "removeItem">;

/**
 * Storage can be forbidden, full or damaged, and none of that may stop a drive. Even naming `localStorage` throws where
 * it is forbidden, so it is reached through a function.
 */
export function shelf<Value>(name: string, store: () => Store = () => localStorage): Shelf<Value> {
  const key = `forelane.driver.1.${name}`;
  return {
    read() {
      try {
        return (JSON.parse(store().getItem(key) ?? "null") as Value | null) ?? undefined;
      } catch {
        return undefined;
      }
    },
    write(value) {
      try {
        if (value === undefined) store().removeItem(key);
        else store().setItem(key, JSON.stringify(value));
      } catch {
        // The value is still in memory, and only a reload would lose it.
      }
    },
  };
}
