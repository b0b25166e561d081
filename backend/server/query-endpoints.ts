import { z } from "zod";
import { Monitor } from "../protocol/monitor.ts";
import { CheckRequest, Explanation, Query, QueryEdit, QueryRequest } from "../protocol/queries.ts";
import { Result, ResultQuery, RunRequest, Scheduler } from "../protocol/queries.ts";
import type { Standing } from "../queries/notes.ts";
import type { Queries } from "../queries/queries.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";

export function queryEndpoints(
  queries: Queries,
  sinksOf: (standing: Standing) => Query["sinks"] = () => [],
  /** In its place, where they may have to be asked of another node. */
  sinksOfAll = (list: Standing[]) => Promise.resolve(list.map(sinksOf)),
): Endpoint[] {
  const { desk, shelf } = queries;
  const viewsOf = async (list: Standing[]): Promise<Query[]> => {
    const [described, sinks] = [await desk.describe(list), await sinksOfAll(list)];
    return described.map((query, index) => ({ ...query, sinks: sinks[index] }));
  };
  const viewOf = async (standing: Standing) => (await viewsOf([standing]))[0];
  const [all, one] = ["/v1/queries", "/v1/queries/:id"];
  const settings = z.strictObject({ scheduler: Scheduler });
  return [
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Registers a continuous query",
        body: QueryRequest,
        answer: Query,
        creates: true,
      },
      async ({ body }) => {
        const { standing, created } = await desk.register(body);
        const query = await viewOf(standing);
        return created ? new Created(`${all}/${encodeURIComponent(query.id)}`, query) : query;
      },
    ),
    endpoint(
      {
        method: "get",
        path: all,
        summary: "Lists the registered queries",
        answer: z.object({ queries: z.array(Query) }),
      },
      async () => ({
        queries: await viewsOf(desk.list()),
      }),
    ),
    endpoint(
      {
        method: "post",
        path: `${all}/check`,
        summary: "Checks a query and explains its plan",
        body: CheckRequest,
        answer: Explanation,
      },
      ({ body }) => desk.check(body),
    ),
    endpoint(
      {
        method: "post",
        path: `${all}/run`,
        summary: "Answers a query once, for any time",
        body: RunRequest,
        answer: Result,
      },
      ({ body, signal }) => desk.run(body, signal),
    ),
    endpoint({ method: "get", path: one, summary: "A query and its state", answer: Query }, ({ id }) =>
      viewOf(shelf.query(id)),
    ),
    endpoint(
      {
        method: "patch",
        path: one,
        summary: "Changes a query's name, or how it is served",
        body: QueryEdit,
        answer: Query,
      },
      async ({ id, body }) => viewOf(await desk.edit(id, body)),
    ),
    endpoint(
      { method: "delete", path: one, summary: "Drops a query, and answers with it as it was", answer: Query },
      async ({ id }) => {
        const query = await viewOf(shelf.query(id));
        await desk.remove(id);
        return query;
      },
    ),
    endpoint(
      {
        method: "post",
        path: `${one}/resume`,
        summary: "Starts a query that has stopped again, from history",
        answer: Query,
      },
      async ({ id }) => viewOf(await desk.resume(id)),
    ),
    endpoint(
      {
        method: "get",
        path: `${one}/result`,
        summary: "A query's result at an instant or over a range",
        query: ResultQuery,
        answer: Result,
      },
      ({ id, query, signal }) => desk.result(id, query, signal),
    ),
    endpoint({ method: "get", path: `${one}/plan`, summary: "A running query's plan", answer: Explanation }, ({ id }) =>
      desk.explain(id),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/query-monitor",
        summary: "The merged plan of all queries, with its figures",
        answer: Monitor,
      },
      () => queries.monitor(),
    ),
    endpoint(
      {
        method: "put",
        path: "/v1/query-monitor/settings",
        summary: "Chooses the scheduler",
        body: settings,
        answer: settings,
      },
      ({ body }) => queries.setScheduler(body.scheduler).then(() => body),
    ),
  ];
}
