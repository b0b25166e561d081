import { useEffect, useState } from "preact/hooks";
import type { EventSocket } from "../../api/subscriptions.ts";
import { useDesk } from "../desk.ts";

const SILENCE_MS = 12_000;

/** False from when the socket fails until it is back. While it first connects, nothing is known to be wrong. */
export function useSocketUp(socket: EventSocket): boolean {
  const [up, setUp] = useState(true);
  useEffect(() => {
    const [rise, fall] = [() => setUp(true), () => setUp(false)];
    socket.on("connect", rise).on("disconnect", fall).on("connect_error", fall);
    return () => void socket.off("connect", rise).off("disconnect", fall).off("connect_error", fall);
  }, [socket]);
  return up;
}

/** True once a value that should keep coming has not come for long. A dead link gives no error until much later. */
export function useSilence(latest: unknown): boolean {
  const [missedAfter, miss] = useState<unknown>(null);
  useEffect(() => {
    // A hidden page asks for nothing, so the wait begins again when it is seen.
    let timer: number | undefined;
    const wait = () => {
      clearTimeout(timer);
      if (!document.hidden) timer = window.setTimeout(() => miss(latest), SILENCE_MS);
    };
    wait();
    document.addEventListener("visibilitychange", wait);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", wait);
    };
  }, [latest]);
  return missedAfter === latest;
}

export function Connection() {
  const { connected, clock, time } = useDesk();
  return (
    <p class={`connection tone-${connected ? "good" : "danger"}`} data-testid="connection">
      <span>{connected ? (clock.manual ? "Manual clock" : "Connected") : "Offline since"}</span>
      <time>{time.second(clock.now)}</time>
    </p>
  );
}
