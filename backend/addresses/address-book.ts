import { wordsOf } from "../../routing/places/words.ts";
import type { Address, KnownAddress } from "../protocol/addresses.ts";
import { Problem } from "../protocol/problem.ts";
import type { Position } from "../protocol/values.ts";
import type { Shelf } from "../traffic/notebook.ts";
import { digestOf } from "../trips/declare.ts";

const MOST_ADDRESSES = 20_000;

export type AddressNote = KnownAddress & { owner?: string };

const idOf = (address: string, owner?: string) => digestOf([owner, wordsOf(address).join(" ") || address]);
const shown = ({ owner: _, ...address }: AddressNote): KnownAddress => address;

/** Where dispatchers have said that addresses are. Each fleet has its own, and the operators share one. */
export class AddressBook {
  readonly #shelf: Shelf<AddressNote>;

  constructor(shelf: Shelf<AddressNote>) {
    this.#shelf = shelf;
  }

  positionOf(address: string, owner?: string): Position | undefined {
    return this.#shelf.get(idOf(address, owner))?.position;
  }

  list(owner?: string): KnownAddress[] {
    return this.#shelf.list().flatMap((note) => (note.owner === owner ? shown(note) : []));
  }

  async put(address: Address, owner?: string): Promise<KnownAddress> {
    const id = idOf(address.address, owner);
    if (!this.#shelf.get(id) && this.list(owner).length >= MOST_ADDRESSES) {
      throw new Problem("too-many", `address: the book holds ${MOST_ADDRESSES} addresses; delete some first`);
    }
    await this.#shelf.put(id, { id, ...address, owner });
    return { id, ...address };
  }

  async delete(id: string, owner?: string): Promise<KnownAddress> {
    const note = this.#shelf.get(id);
    if (!note || note.owner !== owner) throw new Problem("not-found", `id: there is no address "${id}"`);
    await this.#shelf.delete(id);
    return shown(note);
  }
}
