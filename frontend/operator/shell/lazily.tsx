import type { ComponentType } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button, Empty, Loading } from "../kit/index.ts";

/** A panel whose code is fetched when it is first opened, so that the dashboard's first load stays small. */
export function lazily(load: () => Promise<ComponentType>): ComponentType {
  let Loaded: ComponentType | undefined;
  return function Lazy() {
    const [outcome, setOutcome] = useState<"loaded" | "failed">();
    useEffect(() => {
      load().then(
        (component) => {
          Loaded = component;
          setOutcome("loaded");
        },
        () => setOutcome("failed"),
      );
    }, []);
    if (Loaded) return <Loaded />;
    if (outcome !== "failed") return <Loading />;
    // A browser remembers a module that failed, so only a reload tries again.
    const reload = <Button onClick={() => location.reload()}>Reload the page</Button>;
    return (
      <Empty icon="offline" title="This panel could not be loaded" action={reload}>
        The server cannot be reached, or has been upgraded since the page was opened.
      </Empty>
    );
  };
}
