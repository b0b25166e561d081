import { Gate } from "../server/access/gate.ts";
import { Keyring } from "../server/access/keyring.ts";
import type { Duty } from "../traffic/duty.ts";
import type { Notebook } from "../traffic/notebook.ts";
import { Turns } from "../traffic/turns.ts";
import { isLoopback } from "./phone-access.ts";
import type { ServeOptions } from "./serve-options.ts";

const needsKeys = (address: string, { behindProxy }: ServeOptions) => behindProxy || !isLoopback(address);

export async function openGate(
  notebook: Notebook,
  address: string,
  options: ServeOptions,
): Promise<Gate & { keyring: Keyring }> {
  const { behindProxy, allowOrigin: origins } = options;
  const keyring = await Keyring.open(notebook, Date.now, options.leastCount);
  const keysRequired = needsKeys(address, options);
  return Object.assign(new Gate({ keyring, keysRequired, behindProxy, origins }), { keyring });
}

/**
 * Gives the function that, where keys are needed and no administrator has one, makes one and prints it. Of the nodes
 * that start together, one does.
 */
export function adminKeys(keyring: Keyring, duty: Duty, address: string, options: ServeOptions): () => Promise<void> {
  const turns = new Turns();
  const lacksOne = () => !keyring.list().some(({ role, revokedAt }) => role === "admin" && revokedAt === undefined);
  const make = duty.atHolder("admin-key", (another: boolean) =>
    turns.take(async () =>
      another || lacksOne() ? keyring.create({ name: "Administrator", role: "admin" }) : undefined,
    ),
  );
  return async () => {
    const { newAdminKey = false } = options;
    const made = newAdminKey || (needsKeys(address, options) && lacksOne()) ? await make(newAdminKey) : undefined;
    if (made) console.log(`Administrator's key, shown only this once: ${made.key}`);
  };
}
