import type { Server } from "socket.io";
import type { ShiftMessages } from "../protocol/vehicles.ts";
import type { Contacts } from "../traffic/vehicles/contacts.ts";
import { keyOf, type Identity } from "../traffic/vehicles/identity.ts";
import type { Rota } from "../traffic/vehicles/rota.ts";
import { callerOf } from "./access/sockets.ts";

const roomOf = (vehicle: Identity) => `vehicle ${keyOf(vehicle)}`;

/** Tells each paired phone when its vehicle's trips change, and takes its open socket for a sign of life. */
export function serveShifts(sockets: Server<object, ShiftMessages>, rota: Rota, contacts: Contacts): void {
  const { adapter, sockets: open } = sockets.sockets;
  const phonesOf = (vehicle: Identity) =>
    [...(adapter.rooms.get(roomOf(vehicle)) ?? [])].flatMap((id) => open.get(id) ?? []);

  sockets.on("connection", (socket) => {
    const { vehicle: id, owner } = callerOf(socket);
    if (id === undefined) return;
    void socket.join(roomOf({ id, owner }));
    socket.once("disconnect", contacts.hold({ id, owner }));
  });
  rota.on("revised", (vehicle, trip) => phonesOf(vehicle).forEach((phone) => phone.emit("shift", { trip })));
  rota.on("relieved", (vehicle, trip) => {
    for (const phone of phonesOf(vehicle)) {
      phone.emit("shift", { trip });
      // It may be subscribed to the trip, which is no longer its to read. It comes back by itself, and asks anew.
      phone.conn.close();
    }
  });
}
