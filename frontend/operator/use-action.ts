import { useState } from "preact/hooks";
import { explain, type Failure } from "../api/requests.ts";
import { useDesk } from "./desk.ts";

export interface Action {
  /** The name of the work that is under way. */
  busy?: string;
  failure?: Failure;
  run: (name: string, work: () => Promise<unknown>) => void;
}

/** Something that the operator has the server do. The page is refreshed after it, however it went. */
export function useAction(): Action {
  const { refresh } = useDesk();
  const [state, setState] = useState<Omit<Action, "run">>({});
  const run = (name: string, work: () => Promise<unknown>) => {
    setState({ busy: name });
    void work()
      .then(
        () => setState({}),
        (error) => setState({ failure: explain(error) }),
      )
      .then(refresh);
  };
  return { ...state, run };
}
