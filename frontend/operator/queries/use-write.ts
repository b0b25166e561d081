import { useState } from "preact/hooks";
import { explain, type Failure } from "../../api/requests.ts";
import { refreshSaved } from "./standing.ts";

export interface Writing {
  busy: boolean;
  failure?: Failure;
  write: (work: () => Promise<unknown>) => void;
}

/** Runs a request that changes what is saved, and keeps why it failed. */
export function useWrite(): Writing {
  const [state, setState] = useState<Omit<Writing, "write">>({ busy: false });
  const write = (work: () => Promise<unknown>) => {
    setState({ busy: true });
    void work()
      .then(
        () => setState({ busy: false }),
        (error) => setState({ busy: false, failure: explain(error) }),
      )
      .finally(refreshSaved);
  };
  return { ...state, write };
}
