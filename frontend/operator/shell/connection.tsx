import { useEffect, useState } from "preact/hooks";
import type { EventSocket } from "../../api/subscriptions.ts";
import { useDesk } from "../desk.ts";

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

export function Connection() {
  const { connected, clock, time } = useDesk();
  return (
    <p class={`connection tone-${connected ? "good" : "danger"}`} data-testid="connection">
      <span>{connected ? (clock.manual ? "Manual clock" : "Connected") : "Offline since"}</span>
      <time>{time.second(clock.now)}</time>
    </p>
  );
}
