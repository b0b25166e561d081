import { AddressBook, type AddressNote } from "../addresses/address-book.ts";
import { AddressFinder } from "../addresses/address-finder.ts";
import type { PlaceFinder } from "../places/place-finder.ts";
import type { History } from "../traffic/log.ts";
import { Notebook } from "../traffic/notebook.ts";
import type { Traffic } from "../traffic/traffic.ts";

export async function startAddresses({ journal, dispatcher }: Traffic, store: History, places: PlaceFinder) {
  const shelf = await new Notebook(journal, store, () => dispatcher.now).shelf<AddressNote>("address");
  return new AddressFinder(new AddressBook(shelf), places);
}
