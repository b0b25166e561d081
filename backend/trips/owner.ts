/** A trip, a vehicle or an import is marked with whose it is: `fleet:NAME`, or a driver's `key:ID`. A stored format. */
import { unescape } from "node:querystring";

const FLEET = "fleet:";

export const ownerOfFleet = (fleet?: string) => (fleet === undefined ? undefined : FLEET + fleet);

export const fleetOfOwner = (owner?: string) => (owner?.startsWith(FLEET) ? owner.slice(FLEET.length) : undefined);

const importPrefixOf = (fleet: string) => `${FLEET}${encodeURIComponent(fleet)}:`;

/** An import's id says whose it is. Without a fleet, as for an operator, every import is meant. */
export const isImportOf = (id: string, fleet?: string) => fleet === undefined || id.startsWith(importPrefixOf(fleet));

/** A fleet may call its import by the name that it gave, or by its id. */
export const importIdOf = (name: string, fleet?: string) =>
  fleet === undefined || isImportOf(name, fleet) ? name : importPrefixOf(fleet) + name;

export function fleetOfImport(id: string): string | undefined {
  const encoded = /^fleet:([^:]+):/.exec(id)?.[1];
  return encoded && unescape(encoded);
}
