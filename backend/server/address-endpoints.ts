import type { AddressBook } from "../addresses/address-book.ts";
import { Address, KnownAddress, KnownAddresses } from "../protocol/addresses.ts";
import { Problem } from "../protocol/problem.ts";
import type { Dispatcher } from "../traffic/dispatcher.ts";
import { offMapCause } from "../trips/itinerary.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";

export function addressEndpoints(book: AddressBook, dispatcher: Dispatcher): Endpoint[] {
  const path = "/v1/addresses";
  return [
    endpoint(
      {
        method: "post",
        path,
        summary: "Say where an address is, for all later imports",
        body: Address,
        answer: KnownAddress,
      },
      ({ body, caller }) => {
        const cause = offMapCause(body.position, dispatcher.situation().router);
        if (cause) throw new Problem("off-map", `position ${cause}`);
        return book.put(body, caller.owner);
      },
    ),
    endpoint({ method: "get", path, summary: "List corrected addresses", answer: KnownAddresses }, ({ caller }) => ({
      addresses: book.list(caller.owner),
    })),
    endpoint(
      { method: "delete", path: `${path}/:id`, summary: "Forget a corrected address", answer: KnownAddress },
      ({ id, caller }) => book.delete(id, caller.owner),
    ),
  ];
}
