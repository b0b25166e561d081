/** The boxes that go from streams to relations and back. */
import { dstream, hopping, istream, lastRows, range, rstream, sample, unbounded } from "../../stream/index.ts";
import type { Operator } from "../../stream/operator.ts";
import type { Tuple } from "../catalog.ts";
import type { Advice } from "../optimize/advice.ts";
import { durationLabel, labelOf, signatureOf } from "../plan/describe.ts";
import { sourceNamesOf, type RelationOf } from "../plan/relation.ts";
import { keyOfTuple } from "../plan/values.ts";
import type { Streamer } from "../syntax/ast.ts";
import { boxOver, type Built } from "./built.ts";
import { keyMakerOf } from "./groups.ts";

type Make = () => Operator<Tuple, Tuple>;

export function buildWindow(input: Built, relation: RelationOf<"window">, { notes }: Advice): Built {
  const { window } = relation;
  const box = (label: string, lookBackMs: number, make: Make) =>
    boxOver([input], { kind: "window", label, signature: label, lookBackMs, make });
  switch (window.kind) {
    case "now":
      // An element already lasts just one instant.
      return input;
    case "unbounded":
      if (window.implied) {
        notes.add(
          `The stream from ${sourceNamesOf(relation)} has no window, so all its elements count for ever. [Now] or [Range …] would bound what is kept.`,
        );
      }
      return box("Rows Unbounded", Infinity, unbounded);
    case "range": {
      const { ms, slideMs } = window;
      if (!slideMs) return box(`Range ${durationLabel(ms)}`, ms, () => range(ms));
      return box(`Range ${durationLabel(ms)} Slide ${durationLabel(slideMs)}`, ms + slideMs, () =>
        hopping(ms, slideMs),
      );
    }
    case "rows": {
      const { count, partition } = window;
      const written = (keys: string[]) => `${keys.length > 0 ? `Partition By ${keys.join(", ")} ` : ""}Rows ${count}`;
      const keys = partition.map((key) => signatureOf(key, input.layout));
      const keyOf = keyMakerOf(partition, input.layout);
      return boxOver([input], {
        kind: "window",
        label: written(partition.map(labelOf)),
        signature: written(keys),
        lookBackMs: Infinity,
        rows: { count, partition: keys.join(), keyOf },
        make: () => lastRows(count, keyOf),
      });
    }
  }
}

export function buildSample(input: Built, percent: number): Built {
  return boxOver([input], {
    kind: "sample",
    label: `${percent}%`,
    signature: `${percent}`,
    make: () => sample(percent / 100),
  });
}

const STREAMERS: Record<Streamer, { label: string; make: Make }> = {
  istream: { label: "rows as they come", make: () => istream(keyOfTuple) },
  dstream: { label: "rows as they go", make: () => dstream(keyOfTuple) },
  rstream: { label: "all rows at each change", make: rstream },
};

/** To tell whether a row is new, or gone, it must see the instant before. */
export function buildStream(input: Built, streamer: Streamer): Built {
  return boxOver([input], {
    kind: streamer,
    signature: "",
    lookBackMs: 1,
    multiplies: streamer === "rstream",
    ...STREAMERS[streamer],
  });
}
