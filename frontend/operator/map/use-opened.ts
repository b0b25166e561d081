import { useMemo } from "preact/hooks";
import type { MapSegments } from "../../../backend/protocol/map.ts";
import { useAnswer } from "../../api/use-answer.ts";
import type { Network } from "../../map/network.ts";

/** How soon a direction that another operator has opened is drawn here. */
const EVERY_MS = 15_000;

/** The network with the directions that corrections have opened. They only ever grow in number. */
export function useOpened(mapped: Network, version: unknown): Network {
  const { answer } = useAnswer<MapSegments>("/v1/map/opened", { version, everyMs: EVERY_MS });
  const count = answer?.ids.length ?? 0;
  return useMemo(() => (answer && count > 0 ? mapped.withOpened(answer) : mapped), [mapped, count]);
}
