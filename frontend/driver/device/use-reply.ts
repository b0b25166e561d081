import { useEffect, useState } from "preact/hooks";
import { get, post } from "../../api/requests.ts";

export interface Reply<Answer> {
  /** The latest answer. While `loading`, it is to an earlier question. */
  answer?: Answer;
  error?: unknown;
  loading: boolean;
  retry: () => void;
}

/** Asks once for each new question, with a POST if it has a body, and not before it has stood for `settleMs`. */
export function useReply<Answer>(path: string | undefined, body?: object, settleMs = 0): Reply<Answer> {
  const [attempt, setAttempt] = useState(0);
  const [last, setLast] = useState<{ question?: string; answer?: Answer; error?: unknown }>({});
  const question = JSON.stringify([path, body, attempt]);

  useEffect(() => {
    if (path === undefined) return setLast({});
    let wanted = true;
    const ask = () =>
      (body ? post<Answer>(path, body) : get<Answer>(path)).then(
        (answer) => wanted && setLast({ question, answer }),
        (error: unknown) => wanted && setLast({ question, error }),
      );
    const timer = setTimeout(() => void ask(), settleMs);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [question]);

  const retry = () => setAttempt(attempt + 1);
  if (path === undefined) return { loading: false, retry };
  const loading = last.question !== question;
  return { answer: last.answer, error: loading ? undefined : last.error, loading, retry };
}
