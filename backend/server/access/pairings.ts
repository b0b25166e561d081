import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { PAIRING_PREFIX } from "../../protocol/vehicles.ts";
import type { Shelf } from "../../traffic/notebook.ts";
import { erasedBy, keyOf, type Identity } from "../../traffic/vehicles/identity.ts";
import { fleetOfOwner } from "../../trips/owner.ts";
import type { Caller } from "./caller.ts";
import { digestOf, random } from "./secrets.ts";

/** A stored format, under its vehicle's key. So a vehicle has one, and a new one ends the last. */
export interface SavedPairing extends Identity {
  keyId: string;
  digest: string;
  /** The key that made it, and with which it ends. */
  madeBy?: string;
  pairedAt: number;
}

/** The tokens by which a phone speaks for one vehicle. It emits `revoked` with the `keyId` of one that has ended. */
export class Pairings extends EventEmitter<{ revoked: [id: string] }> {
  static readonly TOPIC = "pairing";
  readonly #shelf: Shelf<SavedPairing>;
  readonly #isValidKey: (id: string) => boolean;
  readonly #byDigest: Map<string, SavedPairing>;

  constructor(shelf: Shelf<SavedPairing>, isValidKey: (id: string) => boolean) {
    super();
    this.#shelf = shelf;
    this.#isValidKey = isValidKey;
    this.#byDigest = new Map(shelf.list().map((pairing) => [pairing.digest, pairing]));
    shelf.on("change", (pairing, before) => {
      if (before) this.#byDigest.delete(before.digest);
      if (pairing) this.#byDigest.set(pairing.digest, pairing);
      if (before) this.emit("revoked", before.keyId);
    });
  }

  of(vehicle: Identity): SavedPairing | undefined {
    return this.#valid(this.#shelf.get(keyOf(vehicle)));
  }

  holderOf(token: string): Caller | undefined {
    const pairing = this.#valid(this.#byDigest.get(digestOf(token)));
    if (!pairing) return undefined;
    const { id, owner, keyId } = pairing;
    return {
      role: "phone",
      key: { id: keyId, name: "A paired phone", fleet: fleetOfOwner(owner) },
      owner,
      vehicle: id,
    };
  }

  async make({ id, owner }: Identity, { key }: Caller, pairedAt: number): Promise<string> {
    const token = random(PAIRING_PREFIX);
    const keyId = randomBytes(6).toString("hex");
    await this.#shelf.put(keyOf({ id, owner }), {
      id,
      owner,
      keyId,
      digest: digestOf(token),
      madeBy: key?.id,
      pairedAt,
    });
    return token;
  }

  async revoke(vehicle: Identity): Promise<void> {
    if (this.#shelf.get(keyOf(vehicle))) await this.#shelf.delete(keyOf(vehicle));
  }

  async erase(erased: Identity): Promise<void> {
    await Promise.all(
      this.#shelf
        .list()
        .filter(erasedBy(erased))
        .map((vehicle) => this.revoke(vehicle)),
    );
  }

  /** Tells of those that have ended with a key. */
  endWith(keyId: string): void {
    for (const pairing of this.#shelf.list()) if (pairing.madeBy === keyId) this.emit("revoked", pairing.keyId);
  }

  #valid(pairing: SavedPairing | undefined): SavedPairing | undefined {
    return pairing?.madeBy === undefined || this.#isValidKey(pairing.madeBy) ? pairing : undefined;
  }
}
