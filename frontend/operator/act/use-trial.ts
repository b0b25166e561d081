import { useEffect, useState } from "preact/hooks";
import type { WhatIf } from "../../../backend/protocol/what-if.ts";
import { explain, request, type Failure } from "../../api/requests.ts";

export interface Trial {
  running: boolean;
  result?: WhatIf;
  failure?: Failure;
  start: () => void;
}

const LISTED = 50;

/** A what-if run of `question`. Its result is dropped as soon as the question is another. */
export function useTrial(question: object): Trial {
  const body = JSON.stringify({ ...question, limit: LISTED });
  const [asked, setAsked] = useState<{ body: string }>();
  const [outcome, setOutcome] = useState<Pick<Trial, "result" | "failure"> & { to: unknown }>();
  const current = asked?.body === body ? asked : undefined;

  useEffect(() => {
    if (!current) return setAsked(undefined);
    const giveUp = new AbortController();
    request<WhatIf>("/v1/what-if", { method: "POST", body, signal: giveUp.signal }).then(
      (result) => setOutcome({ to: current, result }),
      (error) => giveUp.signal.aborted || setOutcome({ to: current, failure: explain(error) }),
    );
    return () => giveUp.abort();
  }, [current]);

  const answered = current && outcome?.to === current ? outcome : undefined;
  return { ...answered, running: current !== undefined && !answered, start: () => setAsked({ body }) };
}
