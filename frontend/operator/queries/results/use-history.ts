import { useEffect, useRef, useState } from "preact/hooks";
import type { Result } from "../../../../backend/protocol/queries.ts";
import { explain, get, post, withQuery, type Failure } from "../../../api/requests.ts";
import { readText } from "../query-text.ts";
import type { TimedRow } from "../row-table.ts";
import { queryPath } from "../standing.ts";

/** A count has a row for each of its steps, so a range needs more than an instant does. */
export const MOST_FETCHED_ROWS = { instant: 10_000, range: 50_000 };

export type Span = ({ at: number } | { from: number; to: number }) & { knownAt?: number };

export interface History {
  result?: Result;
  rows?: TimedRow[];
  /** What the result is for. It stays while that of a newer span is on its way, so that nothing flickers. */
  span?: Span;
  failure?: Failure;
}

function rowsOf({ rows, lifetimes }: Result): TimedRow[] {
  return rows.map((values, index) => ({
    id: `past ${index}`,
    start: lifetimes ? Date.parse(lifetimes[index].start) : -Infinity,
    end: lifetimes ? Date.parse(lifetimes[index].end) : Infinity,
    values,
  }));
}

/** Has the server answer for an instant or a range. One request is under way at most, however fast the slider moves. */
export function useHistory(text: string, id: string | undefined, span: Span | undefined, version?: unknown): History {
  const [history, setHistory] = useState<History>({});
  const underWay = useRef(Promise.resolve());

  useEffect(() => {
    if (!span) return setHistory({});
    let wanted = true;
    const asked = { ...span, limit: MOST_FETCHED_ROWS["at" in span ? "instant" : "range"] };
    underWay.current = underWay.current.then(async () => {
      if (!wanted) return;
      try {
        const result = await (id === undefined
          ? post<Result>("/v1/queries/run", { ...readText(text).asked, ...asked })
          : get<Result>(withQuery(`${queryPath(id)}/result`, asked)));
        setHistory({ result, rows: rowsOf(result), span });
      } catch (error) {
        setHistory({ failure: explain(error), span });
      }
    });
    return () => void (wanted = false);
  }, [text, id, JSON.stringify(span), version]);

  return span ? history : {};
}
