import { useEffect } from "preact/hooks";
import type { Query } from "../../../backend/protocol/queries.ts";
import { useAnswer, type Fetched } from "../../api/use-answer.ts";
import { sharedState } from "./shared-state.ts";

/** How soon what another operator has saved shows here. */
export const OTHERS_SEEN_MS = 5000;

const writes = sharedState(0);
const standing = sharedState<Fetched<{ queries: Query[] }>>({});

/** Call it after a query, a view or a zone was saved, changed or deleted. */
export function refreshSaved(): void {
  writes.set(writes.get() + 1);
}

export function useSaved<Answer>(path: string): Fetched<Answer> {
  return useAnswer<Answer>(path, { everyMs: OTHERS_SEEN_MS, version: writes.use() });
}

/** The list can be long, so one component that is always there fetches it for all. */
export function useKeepingStanding(connected: boolean): void {
  const fetched = useSaved<{ queries: Query[] }>("/v1/queries");
  useEffect(() => standing.set(fetched), [fetched]);
  useEffect(() => {
    if (connected && standing.get().answer) refreshSaved();
  }, [connected]);
}

export const useStanding = standing.use;

export const queryPath = (id: string) => `/v1/queries/${encodeURIComponent(id)}`;
export const titleOf = ({ name, cql, id }: Query) => name || cql?.replace(/\s+/g, " ").slice(0, 200) || id;
export const hasStopped = ({ status }: Query) => status === "suspended" || status === "failed";
