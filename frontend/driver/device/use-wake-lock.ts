import { useEffect } from "preact/hooks";

/** Keeps the screen on. The browser drops the lock whenever the page is hidden, so it is taken again on return. */
export function useWakeLock(wanted: boolean): void {
  useEffect(() => {
    if (!wanted || !("wakeLock" in navigator)) return;
    let lock: Promise<WakeLockSentinel | undefined> | undefined;
    const take = () => {
      // A phone that is saving its battery says no, and guidance goes on regardless.
      if (!document.hidden) lock = navigator.wakeLock.request("screen").catch(() => undefined);
    };
    take();
    document.addEventListener("visibilitychange", take);
    return () => {
      document.removeEventListener("visibilitychange", take);
      void lock?.then((held) => held?.release());
    };
  }, [wanted]);
}
