import { EventEmitter } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Lease } from "../../../frontend/driver/drive/lease.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const pass = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);

function leaseWith(acknowledgement = { subscription: "s1" }, silentMs = 0) {
  const socket = new EventEmitter();
  const subscribed = vi.fn((_, acknowledge) => acknowledge(acknowledgement));
  socket.on("subscribe", subscribed);
  const parts = { socket, trip: "t", revision: () => 4, onTrip: vi.fn(), onUnknown: vi.fn() };
  const heartbeat = vi.fn(async () => ({ revision: 5 }));
  return { lease: new Lease({ ...parts, heartbeat }, silentMs), ...parts, heartbeat, subscribed };
}

test("an open socket needs no heartbeat, and five minutes after it closes there is one", async () => {
  const { socket, heartbeat, subscribed, onTrip } = leaseWith();
  socket.emit("connect");
  expect(subscribed.mock.calls[0][0]).toEqual({ trip: "t", driver: true, revision: 4 });
  await pass(3600);
  socket.emit("disconnect");
  await pass(299);
  expect(heartbeat).not.toHaveBeenCalled();
  await pass(1);
  expect(onTrip.mock.calls).toEqual([[{ revision: 5 }]]);
});

test("silence counts from before a reload, a report puts the heartbeat off, and a failed one is repeated", async () => {
  const { lease, heartbeat } = leaseWith(undefined, 290_000);
  await pass(10);
  expect(heartbeat).toHaveBeenCalledTimes(1);
  await pass(200);
  lease.renewed();
  heartbeat.mockRejectedValueOnce(new TypeError("Failed to fetch"));
  await pass(299);
  expect(heartbeat).toHaveBeenCalledTimes(1);
  await pass(3);
  expect(heartbeat).toHaveBeenCalledTimes(3);
  lease.end();
  await pass(3600);
  expect(heartbeat).toHaveBeenCalledTimes(3);
});

test("it tells when the server does not know the trip", () => {
  const { socket, onUnknown } = leaseWith({ error: { code: "not-found" } });
  socket.emit("connect");
  expect(onUnknown).toHaveBeenCalledOnce();
});
