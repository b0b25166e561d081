import { useEffect, useRef } from "preact/hooks";
import type { Query } from "../../../backend/protocol/queries.ts";
import { useDesk, type Desk } from "../desk.ts";
import { Tally } from "../kit/index.ts";
import { hasStopped, titleOf, useKeepingStanding, useStanding } from "../queries/standing.ts";
import { counted } from "../wording.ts";
import type { Review } from "./spells.ts";
import { setWatched, watch, watched } from "./watch.ts";
import { whenOf } from "./wording.ts";

function announce(query: Query, news: Review, { toast, clock: { now }, time }: Desk): void {
  const [fired, withdrawn] = [news.fired, news.withdrawn].map((alerts) =>
    alerts.filter(({ end }) => end > now).sort((a, b) => a.start - b.start),
  );
  const title = titleOf(query).slice(0, 80);
  const more = ({ length }: unknown[]) => (length > 1 ? ` (and ${counted(length - 1, "other")})` : "");
  if (withdrawn.length > 0)
    toast(`Withdrawn: ${title}, at ${time.minute(withdrawn[0].start)}${more(withdrawn)}`, "neutral");
  if (fired.length > 0) toast(`${title}: ${whenOf(fired[0], now)}${more(fired)}`, "warning");
}

/** Always there, beside the button in the rail: it follows every alert, and counts those that hold or are to come. */
export function Bell() {
  const desk = useDesk();
  useKeepingStanding(desk.connected);
  const queries = useStanding().answer?.queries;
  const latest = useRef({ desk, queries });
  latest.current = { desk, queries };
  const watches = useRef(new Map<string, () => void>()).current;

  useEffect(() => {
    const alerting = queries?.filter(({ alert }) => alert) ?? [];
    // An id can be deleted and used again between two looks at the list.
    const running = new Map(
      alerting.filter((one) => !hasStopped(one)).map((one) => [`${one.createdAt} ${one.id}`, one]),
    );
    for (const [key, stop] of watches) {
      if (running.has(key)) continue;
      stop();
      watches.delete(key);
    }
    const ids = new Set(alerting.map(({ id }) => id));
    for (const id of Object.keys(watched.get())) if (!ids.has(id)) setWatched(id, undefined);
    for (const [key, query] of running) {
      if (watches.has(key)) continue;
      const tell = (news: Review) =>
        announce(latest.current.queries?.find(({ id }) => id === query.id) ?? query, news, latest.current.desk);
      watches.set(
        key,
        watch(desk.socket, query, () => latest.current.desk.clock.now, tell),
      );
    }
  }, [queries]);
  useEffect(() => () => watches.forEach((stop) => stop()), []);

  const all = Object.values(watched.use());
  const alerts = all.flatMap((one) =>
    one!.alerts.filter(({ end, withdrawnAt }) => withdrawnAt === undefined && end > desk.clock.now),
  );
  // An alert that has stopped would otherwise pass for one that has nothing to say.
  const deaf = queries?.filter((query) => query.alert && (hasStopped(query) || watched.get()[query.id]?.trouble)) ?? [];
  return (
    <span data-testid="bell">
      <Tally count={alerts.length + deaf.length} />
    </span>
  );
}
