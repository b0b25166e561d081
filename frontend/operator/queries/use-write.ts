import { useAction } from "../use-action.ts";
import { refreshSaved } from "./standing.ts";

/** An action that changes a query, a view or a zone, after which their lists are fetched again. */
export function useWrite() {
  const { busy, failure, run } = useAction();
  const write = (work: () => Promise<unknown>) => run("write", () => work().finally(refreshSaved));
  return { busy: busy !== undefined, failure, write };
}
