import { wordsOf } from "../../routing/places/words.ts";
import type { Address, KnownAddress } from "../protocol/addresses.ts";
import { Problem } from "../protocol/problem.ts";
import type { Notebook, Shelf } from "../traffic/notebook.ts";
import { digestOf } from "../trips/declare.ts";

const TOPIC = "address";
const MOST_ADDRESSES = 20_000;

type AddressNote = KnownAddress & { owner?: string };

const idOf = (address: string, owner?: string) => digestOf([owner, wordsOf(address).join(" ") || address]);
const shown = ({ owner: _, ...address }: AddressNote): KnownAddress => address;

/** Where dispatchers have said that addresses are. Each fleet has its own, and the operators share one. */
export class AddressBook {
  readonly #notebook: Notebook;
  readonly #shelf: Shelf<AddressNote>;

  private constructor(notebook: Notebook, shelf: Shelf<AddressNote>) {
    this.#notebook = notebook;
    this.#shelf = shelf;
  }

  static async open(notebook: Notebook): Promise<AddressBook> {
    return new AddressBook(notebook, await notebook.shelf(TOPIC));
  }

  get(address: string, owner?: string): Address | undefined {
    return this.#shelf.get(idOf(address, owner));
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

  /** It may be somebody's home, so the log is emptied of it too. */
  async delete(id: string, owner?: string): Promise<KnownAddress> {
    const note = this.#shelf.get(id);
    const isOwn = note !== undefined && note.owner === owner;
    if (isOwn) await this.#shelf.delete(id);
    // Also for one that is gone, since an earlier try may have failed here.
    await this.#notebook.emptyDeleted({ topics: [TOPIC], key: id });
    if (!isOwn) throw new Problem("not-found", `id: there is no address "${id}"`);
    return shown(note);
  }
}
