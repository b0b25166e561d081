import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Timeline } from "../../backend/protocol/occupancy.ts";
import { cut, fold, readIntervals, stepsOf, type CountTable, type Steps } from "../api/counts.ts";
import { withQuery, type Failure } from "../api/requests.ts";
import { follow, type EventSocket } from "../api/subscriptions.ts";
import { useAnswer } from "../api/use-answer.ts";
import type { Moment } from "./moment.ts";

export interface LiveTimeline {
  steps?: Steps;
  /** The events received since the timeline was opened, apart from those that it began with. */
  changes: { inserts: number; retractions: number };
  failure?: Failure;
}

interface Stream {
  table: CountTable;
  /** How often the events have begun from nothing. */
  beginnings: number;
  changes: LiveTimeline["changes"];
}

/**
 * The count on a road or segment. Events cover only what outlasts the CTI, so the final past is fetched. It is fetched
 * after the events begin, which puts its `finalUntil` within what they cover, and the two meet there without a gap.
 * The topic must not change: key the component by it.
 */
export function useTimeline(
  socket: EventSocket,
  topic: { road: string } | { segment: string },
  { from, to }: Moment,
): LiveTimeline {
  const [stream, setStream] = useState<Stream>({
    table: new Map(),
    beginnings: 0,
    changes: { inserts: 0, retractions: 0 },
  });
  const [refusal, setRefusal] = useState<Failure>();
  const path = stream.beginnings > 0 ? withQuery("/v1/occupancy/timeline", { ...topic, from, to }) : undefined;
  const { answer: past, failure } = useAnswer<Timeline>(path, { version: stream.beginnings });
  const seam = useRef(-Infinity);
  if (past) seam.current = Date.parse(past.finalUntil);

  useEffect(
    () =>
      follow(socket, topic, {
        onRefused: setRefusal,
        onEvents(events, begins) {
          const tally = (kind: string) => events.filter((event) => event.kind === kind).length;
          setRefusal(undefined);
          setStream(({ table, beginnings, changes }) => {
            if (begins) return { table: fold(new Map(), events), beginnings: beginnings + 1, changes };
            return {
              table: fold(table, events, seam.current),
              beginnings,
              changes: {
                inserts: changes.inserts + tally("insert"),
                retractions: changes.retractions + tally("retract"),
              },
            };
          });
        },
      }),
    [socket],
  );

  const steps = useMemo(() => {
    if (!past) return undefined;
    const intervals = [
      ...cut(readIntervals(past), from, seam.current),
      ...cut(stream.table.values(), seam.current, to),
    ];
    return stepsOf(intervals, from, to);
  }, [past, stream.table, from, to]);

  return { steps, changes: stream.changes, failure: refusal ?? failure };
}
