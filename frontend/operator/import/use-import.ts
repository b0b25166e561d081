import { useEffect, useState } from "preact/hooks";
import type { FileImport } from "../../../backend/protocol/imports.ts";
import { explain, get, Refusal, request, send, type Failure } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";

const POLL_MS = 300;
/** The import goes on in the server, so a connection that drops for a moment is no reason to lose sight of it. */
const MOST_MISSED = 10;
const MOST_NAME = 128;
const UNREADABLE = {
  title: "The file cannot be read",
  detail: "If it is a folder, or has changed since you chose it, choose the file again.",
};

export interface Order {
  file: File;
  /** How to read it, as the API's parameters. */
  reading: [name: string, value: string][];
  dryRun: boolean;
}

export const importPath = (id: string) => `/v1/imports/${encodeURIComponent(id)}`;

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

function askAfter(id: string, missed = 0): Promise<FileImport> {
  return get<FileImport>(importPath(id)).catch((error: unknown) => {
    if (error instanceof Refusal || missed === MOST_MISSED) throw error;
    return pause().then(() => askAfter(id, missed + 1));
  });
}

async function carryOut({ file, reading, dryRun }: Order, signal: AbortSignal, show: (run: FileImport) => void) {
  const name = [...file.name.normalize()].slice(-MOST_NAME).join("");
  const query = new URLSearchParams([["name", name], ["dryRun", String(dryRun)], ["wait", "false"], ...reading]);
  const init = { method: "POST", body: await file.arrayBuffer(), signal: null };
  let run = await request<FileImport>(`/v1/imports?${query}`, init);
  while (run.status === "running" && !signal.aborted) {
    show(run);
    await pause();
    run = await askAfter(run.id);
  }
  // Imports take turns, so a check that nobody waits for would hold up the next one.
  if (run.status === "running" && dryRun) await send("DELETE", importPath(run.id));
  show(run);
}

/** Follows an import. A real one that is no longer followed goes on, and shows in the list. */
export function useImport(order: Order): { run?: FileImport; failure?: Failure } {
  const { refresh } = useDesk();
  const [state, setState] = useState<{ of?: Order; run?: FileImport; failure?: Failure }>({});
  useEffect(() => {
    const following = new AbortController();
    const show = (news: typeof state) => void (following.signal.aborted || setState({ of: order, ...news }));
    void carryOut(order, following.signal, (run) => show({ run }))
      .catch((error) =>
        show({ failure: error instanceof DOMException && error.name.startsWith("Not") ? UNREADABLE : explain(error) }),
      )
      .then(refresh);
    return () => following.abort();
  }, [order]);
  return state.of === order ? state : {};
}
