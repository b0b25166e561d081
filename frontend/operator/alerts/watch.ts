import type { Query } from "../../../backend/protocol/queries.ts";
import type { EventSocket } from "../../api/subscriptions.ts";
import { followQuery } from "../queries/follow-query.ts";
import { RowTable } from "../queries/row-table.ts";
import { sharedState } from "../queries/shared-state.ts";
import { refreshSaved } from "../queries/standing.ts";
import { figure, MINUTE_MS } from "../wording.ts";
import { BRIDGED_MS, review, spellsOf, type Alert, type Review } from "./spells.ts";

const MOST_ROWS = 50_000;
const REVIEW_MS = 250;
/** How long an alert stays listed after it has ended or been withdrawn. */
export const KEPT_MS = 15 * MINUTE_MS;

export interface Watched {
  alerts: Alert[];
  approximate?: boolean;
  /** Why the page does not follow the query. */
  trouble?: string;
}

/** By the id of the query. */
export const watched = sharedState<Record<string, Watched | undefined>>(Object.create(null) as Record<string, Watched>);

export function setWatched(id: string, changes: Partial<Watched> | undefined): void {
  const all = Object.assign(Object.create(null), watched.get()) as Record<string, Watched>;
  if (changes) all[id] = { ...(all[id] ?? { alerts: [] }), ...changes };
  else delete all[id];
  watched.set(all);
}

/** Keeps a query's alerts up to date, until the function that it returns is called. */
export function watch(socket: EventSocket, query: Query, now: () => number, tell: (news: Review) => void): () => void {
  const { id, columns, kind } = query;
  let table = new RowTable();
  let timer: number | undefined;
  let approximate = false;

  const look = () => {
    timer = undefined;
    // Until the first CTI a row may be missing only because it has not come yet.
    if (table.finalUntil === undefined) return;
    const before = watched.get()[id]?.alerts ?? [];
    const spells = spellsOf(table.rows.values(), columns, kind === "stream" ? 0 : BRIDGED_MS);
    const news = review(before, spells, table.coversFrom, now());
    table.forget(now() - KEPT_MS);
    const alerts = news.alerts.filter(({ end, withdrawnAt = end }) => withdrawnAt > now() - KEPT_MS);
    setWatched(id, { alerts, approximate });
    tell(news);
  };
  const end = followQuery(
    socket,
    { query: id },
    {
      onAccepted: () => setWatched(id, { trouble: undefined }),
      onRefused: ({ detail }) => setWatched(id, { trouble: detail }),
      onDelivery(delivery, begins) {
        if (delivery.stopped) return refreshSaved();
        if (begins) table = new RowTable();
        const wasWhole = table.finalUntil !== undefined;
        const changed =
          !wasWhole || approximate !== !!delivery.approximate || delivery.events.some(({ kind }) => kind !== "cti");
        approximate = !!delivery.approximate;
        table.fold(delivery.events);
        if (table.rows.size > MOST_ROWS) {
          stop();
          setWatched(id, {
            alerts: [],
            trouble: `It has over ${figure(MOST_ROWS)} rows, too many for an alert. Narrow it.`,
          });
        } else if (changed) timer ??= window.setTimeout(look, REVIEW_MS);
      },
    },
  );
  function stop() {
    clearTimeout(timer);
    end();
  }
  return stop;
}
