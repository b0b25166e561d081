import { useEffect, useRef, useState } from "preact/hooks";
import type { ProblemDetails } from "../../../../backend/protocol/problem.ts";
import type { Explanation, Quality, Stop } from "../../../../backend/protocol/queries.ts";
import { explain, get, post, Refusal } from "../../../api/requests.ts";
import { useDesk } from "../../desk.ts";
import { figure } from "../../wording.ts";
import { followQuery } from "../follow-query.ts";
import { asksForPlan, isPlan, readText, type Fault } from "../query-text.ts";
import { RowTable } from "../row-table.ts";
import { queryPath, refreshSaved } from "../standing.ts";

/** Over all of its future. Beyond this the page lets the events go, and asks for one instant at a time. */
const MOST_FOLLOWED_ROWS = 100_000;
const REDRAW_MS = 200;

export interface LiveQuery extends Quality {
  explanation?: Explanation;
  fault?: Fault;
  /** Changed in place, so watch `edition`. */
  table?: RowTable;
  edition: number;
  /** Why it is too much to follow. */
  overflowed?: string;
  stopped?: Stop;
}

/** In a plan, line and column are those within one field, which the message names. */
function faultOf({ detail, line, column, suggestion = "" }: ProblemDetails, text: string): Fault {
  const message = detail.replace(suggestion, "").replace(/^(cql: )?(line \d+, column \d+: )?/i, "");
  return { message: message.trim(), suggestion, ...(!isPlan(text) && { line, column }) };
}

/** Follows a text, or the standing query that has it. A new `attempt` begins again. */
export function useLiveQuery(text: string | undefined, id: string | undefined, attempt: number): LiveQuery {
  const { socket, moment } = useDesk();
  const key = JSON.stringify([text, id, attempt]);
  const [shown, show] = useState<{ key?: string; live: LiveQuery }>({ live: { edition: 0 } });
  const keepFrom = useRef(moment.from);
  keepFrom.current = moment.from;

  useEffect(() => {
    if (text === undefined) return;
    let live: LiveQuery = { edition: 0 };
    let wanted = true;
    let timer: number | undefined;
    let drawnAt = -Infinity;
    const change = (changes: Partial<LiveQuery>) => {
      live = { ...live, ...changes, edition: live.edition + 1 };
      timer ??= window.setTimeout(
        () => {
          [timer, drawnAt] = [undefined, performance.now()];
          if (wanted) show({ key, live });
        },
        Math.max(0, drawnAt + REDRAW_MS - performance.now()),
      );
    };
    const { asked, fault } = readText(text);
    const describe = () =>
      void (
        id === undefined ? post<Explanation>("/v1/queries/check", asked!) : get<Explanation>(`${queryPath(id)}/plan`)
      ).then(
        (explanation) => change({ explanation, fault: undefined }),
        (error) =>
          change({
            fault: error instanceof Refusal ? faultOf(error.problem, text) : { message: explain(error).title },
          }),
      );

    let end = () => {};
    if (!asked) change({ fault });
    else if (asksForPlan(text)) describe();
    else {
      end = followQuery(socket, id === undefined ? asked : { query: id }, {
        onAccepted() {
          change({ stopped: undefined });
          describe();
        },
        onRefused(problem) {
          if (problem.code !== "query-stopped") return change({ fault: faultOf(problem, text) });
          change({ stopped: { kind: "suspended", message: problem.detail } });
        },
        onDelivery({ events, approximate, rate, stopped }, begins) {
          const table = (!begins && live.table) || new RowTable();
          table.fold(events);
          table.forget(keepFrom.current);
          // Its whole future may outgrow the server's budget, when each instant of it is well within.
          const outgrown = id === undefined && stopped?.kind === "suspended";
          if (table.rows.size > MOST_FOLLOWED_ROWS) {
            end();
            return change({ table: undefined, overflowed: `It has over ${figure(MOST_FOLLOWED_ROWS)} rows in all.` });
          }
          if (outgrown) return change({ table: undefined, overflowed: stopped.message });
          if (stopped && id !== undefined) refreshSaved();
          change({ table, overflowed: undefined, approximate, rate, stopped });
        },
      });
    }
    return () => {
      wanted = false;
      end();
    };
  }, [key]);

  return shown.key === key ? shown.live : { edition: 0 };
}
