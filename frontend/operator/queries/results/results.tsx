import { useMemo } from "preact/hooks";
import type { Zone } from "../../../../backend/protocol/catalog.ts";
import type { Explanation, Query } from "../../../../backend/protocol/queries.ts";
import { useDesk, useUrlState } from "../../desk.ts";
import { Badge, Button, CertaintyBadge, Empty, Failed, Loading, Notice, Switch } from "../../kit/index.ts";
import { counted, figure } from "../../wording.ts";
import { VIEWS, type View } from "../console-address.ts";
import { asksForPlan, counts, sortingOf } from "../query-text.ts";
import { hasStopped, resume } from "../standing.ts";
import { useWrite } from "../use-write.ts";
import { ResultChart } from "./result-chart.tsx";
import { ResultMap } from "./result-map.tsx";
import { ResultTable } from "./result-table.tsx";
import { MOST_FETCHED_ROWS } from "./use-history.ts";
import { type LiveQuery } from "./use-live-query.ts";
import { useRowsAt, useRowsOver } from "./use-rows.ts";

interface Props {
  text: string;
  view: View;
  live: LiveQuery;
  standing?: Query;
  zones: Zone[];
}

function Plan({ explanation: { kind, columns, plan, notes } }: { explanation: Explanation }) {
  return (
    <div class="query-plan">
      <p class="hint">
        A {kind} of {columns.map(({ name, type }) => `${name} (${type})`).join(", ")}.
      </p>
      <pre>{plan.join("\n")}</pre>
      {notes.length > 0 && (
        <ul aria-label="Why the plan is as it is">
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
    </div>
  );
}

function Stopped({ message, standing }: { message: string; standing?: Query }) {
  const { busy, failure, write } = useWrite();
  return (
    <>
      <Notice tone="danger">
        <b>The query has stopped, and its rows are no longer kept up to date.</b> {message.replace(/([^.])$/, "$1.")}{" "}
        {standing && (
          <Button busy={busy} onClick={() => write(() => resume(standing.id))}>
            Resume
          </Button>
        )}
      </Notice>
      {failure && <Failed failure={failure} />}
    </>
  );
}

export function Results({ text, view: chosen, live, standing, zones }: Props) {
  const { time, moment, dataset, knownAt } = useDesk();
  const [, setView] = useUrlState("queries.view");
  const { explanation, fault, table } = live;
  const view = asksForPlan(text) ? "plan" : chosen;
  const columns = useMemo(() => explanation?.columns ?? [], [explanation]);
  const isStream = explanation?.kind === "stream";
  // A stream's elements last a millisecond, so at one instant there would hardly ever be any.
  const overTime = isStream || view === "chart";
  const sorting = useMemo(() => sortingOf(text, columns), [columns]);
  const wanted = explanation !== undefined && view !== "plan";
  const asking = { text, id: standing?.id, live };
  const [instant, range] = [useRowsAt(asking, wanted && !overTime, !!sorting), useRowsOver(asking, wanted && overTime)];
  const { rows, at, ordered, truncated, busy, failure, approximate, rate = 1 } = overTime ? range : instant;
  const stopped = standing && hasStopped(standing) ? (standing.message ?? "") : live.stopped?.message;

  if (fault) {
    return (
      <Empty icon="alert" title="The query could not run">
        {fault.line === undefined ? fault.message : `There is a fault in line ${fault.line}.`}
      </Empty>
    );
  }
  if (!explanation && stopped !== undefined) return <Stopped message={stopped} standing={standing} />;
  if (!explanation) return <Loading>Starting the query…</Loading>;
  const catchingUp = table?.finalUntil === undefined && !live.overflowed && stopped === undefined;
  const when = overTime ? `from ${time.minute(moment.from)} to ${time.minute(moment.to)}` : `at ${time.second(at)}`;

  function body() {
    if (view === "plan") return <Plan explanation={explanation!} />;
    if (!rows) return failure || stopped !== undefined ? null : <Loading>Working out the rows…</Loading>;
    if (rows.length === 0) {
      const coming = overTime || knownAt !== undefined ? [] : [...(table?.rows.values() ?? [])];
      const next = coming.reduce((first, { start }) => (start > at ? Math.min(first, start) : first), Infinity);
      return <NoRows when={when} next={next} />;
    }
    if (view === "chart")
      return <ResultChart {...{ rows, columns, isStream }} counting={counts(text)} unknown={range.unknown} />;
    const shown = { rows, columns, at, isStream, zones, sorting: ordered ? undefined : sorting };
    return view === "map" ? <ResultMap {...shown} /> : <ResultTable {...shown} />;
  }

  return (
    <div class="query-results" aria-busy={busy}>
      <div class="query-status">
        {!asksForPlan(text) && <Switch label="Show the results as" options={VIEWS} value={view} onChange={setView} />}
        {wanted && rows && (
          <p>
            <span data-testid="result-summary">
              <b>{counted(rows.length, isStream ? "element" : "row")}</b> {when}
            </span>
            {!!table?.corrections && knownAt === undefined && (
              <span> · {counted(table.corrections, "correction")}</span>
            )}
          </p>
        )}
        {wanted && rows && (busy || catchingUp) && (
          <span class="spinner" title={catchingUp ? "Working out the future" : undefined} />
        )}
        {wanted && rows && !overTime && <CertaintyBadge at={at} testId="result-certainty" />}
        {wanted && (approximate || rate < 1) && (
          <Badge tone="warning">Approximate{rate < 1 && `: ${Math.round(rate * 100)} % sample`}</Badge>
        )}
      </div>
      {stopped !== undefined && <Stopped message={stopped} standing={standing} />}
      {dataset && <Notice tone="warning">Queries read the live traffic, and not the data set “{dataset}”.</Notice>}
      {wanted && live.overflowed && (
        <Notice>
          The page cannot follow this query’s whole future, so it asks for{" "}
          {overTime ? "this range once a minute" : "the chosen time whenever traffic changes"}. {live.overflowed}
        </Notice>
      )}
      {wanted && truncated && (
        <Notice tone="warning">
          Only the first {figure(MOST_FETCHED_ROWS[overTime ? "range" : "instant"])} rows {overTime && "of history "}
          were fetched. Narrow the query, or aggregate.
        </Notice>
      )}
      {wanted && failure && <Failed failure={failure} />}
      {body()}
    </div>
  );
}

function NoRows({ when, next }: { when: string; next: number }) {
  const { time, setAt } = useDesk();
  const action = next < Infinity && <Button onClick={() => setAt(next)}>Go to the next, at {time.second(next)}</Button>;
  return (
    <Empty icon="search" title={`No rows ${when}`} action={action}>
      The query is running, and rows show as they come. A count of nothing is no row, not 0.
    </Empty>
  );
}
