import { useEffect, useRef, useState } from "preact/hooks";
import { explain, get, retryAfterMsOf, type Failure } from "./requests.ts";

const RETRY_MS = 2000;

export interface Fetched<Answer> {
  /** The latest answer. It stays while a newer one is on its way, so that nothing flickers. */
  answer?: Answer;
  /** The path that gave it. */
  path?: string;
  failure?: Failure;
}

interface Options {
  everyMs?: number;
  /** A new value fetches the same path again. */
  version?: unknown;
}

/**
 * Keeps the answer to a GET up to date, and retries when it fails. At most one request is under way, so dragging a
 * slider asks as fast as the server answers and no faster, and answers cannot overtake each other.
 */
export function useAnswer<Answer>(path: string | undefined, { everyMs, version }: Options = {}): Fetched<Answer> {
  const [fetched, setFetched] = useState<Fetched<Answer>>({});
  const underWay = useRef(Promise.resolve());

  useEffect(() => {
    if (path === undefined) return;
    let wanted = true;
    let timer: number | undefined;
    const enqueue = () => {
      underWay.current = underWay.current.then(async () => {
        if (!wanted) return;
        let againInMs = everyMs;
        try {
          setFetched({ answer: await get<Answer>(path), path });
        } catch (error) {
          setFetched((last) => ({ ...last, failure: explain(error) }));
          againInMs = Math.max(RETRY_MS, retryAfterMsOf(error));
        }
        if (wanted && againInMs !== undefined) timer = window.setTimeout(whenVisible, againInMs);
      });
    };
    const whenVisible = () => {
      if (document.hidden) document.addEventListener("visibilitychange", enqueue, { once: true });
      else enqueue();
    };
    enqueue();
    return () => {
      wanted = false;
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", enqueue);
    };
  }, [path, everyMs, version]);

  return fetched;
}
