import { useEffect, useState } from "preact/hooks";
import { fold, type CountTable } from "../../api/counts.ts";
import { follow } from "../../api/subscriptions.ts";
import { useDesk } from "../desk.ts";

export type RoadTopic = { road: string } | { segment: string };

export interface LiveCount {
  /** From the CTI on. Missing until the events have begun. */
  table?: CountTable;
  /** The events received since, apart from those that it began with. */
  inserts: number;
  retractions: number;
}

/** Folds the events of a road or segment. The topic must not change: key the component by it. */
export function useLiveCount(topic: RoadTopic, wanted: boolean): LiveCount {
  const { socket } = useDesk();
  const [count, setCount] = useState<LiveCount>({ inserts: 0, retractions: 0 });

  useEffect(() => {
    if (!wanted) return;
    let finalUntil = -Infinity;
    return follow(socket, topic, {
      // The same refusal comes to the requests for the charts, which show it.
      onRefused: () => setCount({ inserts: 0, retractions: 0 }),
      onEvents(events, begins) {
        const tally = (kind: string) => (begins ? 0 : events.filter((event) => event.kind === kind).length);
        const cti = events.findLast((event) => event.kind === "cti");
        // Rows are forgotten by the CTI before these events, and one that ends exactly there can still grow.
        const forgetUntil = finalUntil - 1;
        if (cti) finalUntil = Date.parse(cti.time);
        setCount(({ table, inserts, retractions }) => ({
          table: fold((!begins && table) || new Map(), events, forgetUntil),
          inserts: inserts + tally("insert"),
          retractions: retractions + tally("retract"),
        }));
      },
    });
  }, [socket, wanted]);

  return count;
}
