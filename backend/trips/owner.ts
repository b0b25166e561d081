/** A trip, a vehicle or an import is marked with whose it is: `fleet:NAME`, or a driver's `key:ID`. A stored format. */

const FLEET = "fleet:";

export const ownerOfFleet = (fleet?: string) => (fleet === undefined ? undefined : FLEET + fleet);

export const fleetOfOwner = (owner?: string) => (owner?.startsWith(FLEET) ? owner.slice(FLEET.length) : undefined);

/** The ids of a fleet's imports begin with this. */
export const importPrefixOf = (fleet: string) => `${FLEET}${encodeURIComponent(fleet)}:`;
