import { useLayoutEffect, useState } from "preact/hooks";
import type { ViewFeed } from "./view-feed.ts";

/** Reads something of a feed, and renders again when that has changed. With `everyMs`, no more often than that. */
export function useFeed<Value>(feed: ViewFeed, read: (feed: ViewFeed) => Value, everyMs = 0): Value {
  const [value, setValue] = useState(() => read(feed));
  useLayoutEffect(() => {
    let [last, notBefore] = [value, 0];
    let timer: number | undefined;
    const update = () => {
      if (timer !== undefined || read(feed) === last) return;
      const waitMs = notBefore - performance.now();
      if (waitMs > 0) {
        timer = window.setTimeout(() => {
          timer = undefined;
          update();
        }, waitMs);
      } else {
        [last, notBefore] = [read(feed), performance.now() + everyMs];
        setValue(last);
      }
    };
    update();
    const stop = feed.listen(update);
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [feed]);
  return value;
}
