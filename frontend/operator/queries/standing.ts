import { useEffect } from "preact/hooks";
import type { Query } from "../../../backend/protocol/queries.ts";
import { post } from "../../api/requests.ts";
import { useAnswer, type Fetched } from "../../api/use-answer.ts";
import { sharedState } from "./shared-state.ts";

/** How soon what another operator has saved shows here. */
const OTHERS_SEEN_MS = 5000;
/** A longer list of queries is fetched less often, in proportion. */
const SHORT_LIST = 200;

const writes = sharedState(0);
const standing = sharedState<Fetched<{ queries: Query[] }>>({});

/** Call it after a query, a view or a zone was saved, changed or deleted. */
export function refreshSaved(): void {
  writes.set(writes.get() + 1);
}

export function useSaved<Answer>(path: string, everyMs = OTHERS_SEEN_MS): Fetched<Answer> {
  return useAnswer<Answer>(path, { everyMs, version: writes.use() });
}

/** The list can be long, so one component that is always there fetches it for all. */
export function useKeepingStanding(connected: boolean): void {
  const stretch = Math.ceil((standing.get().answer?.queries.length || 1) / SHORT_LIST);
  const fetched = useSaved<{ queries: Query[] }>("/v1/queries", stretch * OTHERS_SEEN_MS);
  useEffect(() => standing.set(fetched), [fetched]);
  useEffect(() => {
    if (connected && standing.get().answer) refreshSaved();
  }, [connected]);
}

export const useStanding = standing.use;

export const queryPath = (id: string) => `/v1/queries/${encodeURIComponent(id)}`;
export const resume = (id: string) => post(`${queryPath(id)}/resume`, {});

export const titleOf = ({ name, cql, id }: Query) => name || cql?.replace(/\s+/g, " ").slice(0, 200) || id;
export const hasStopped = ({ status }: Query) => status === "suspended" || status === "failed";
