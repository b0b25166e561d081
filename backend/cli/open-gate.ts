import { Gate } from "../server/access/gate.ts";
import { Keyring } from "../server/access/keyring.ts";
import type { Notebook } from "../traffic/notebook.ts";
import { isLoopback } from "./phone-access.ts";
import type { ServeOptions } from "./serve-options.ts";

/** Where keys are needed and no administrator has one, it makes one and prints it. */
export async function openGate(
  notebook: Notebook,
  address: string,
  options: ServeOptions,
): Promise<Gate & { keyring: Keyring }> {
  const { behindProxy, allowOrigin: origins, newAdminKey } = options;
  const keyring = await Keyring.open(notebook, Date.now, options.leastCount);
  const keysRequired = behindProxy || !isLoopback(address);
  const hasAdmin = keyring.list().some(({ role, revokedAt }) => role === "admin" && revokedAt === undefined);
  if (newAdminKey || (keysRequired && !hasAdmin)) {
    const { key } = await keyring.create({ name: "Administrator", role: "admin" });
    console.log(`Administrator's key, shown only this once: ${key}`);
  }
  return Object.assign(new Gate({ keyring, keysRequired, behindProxy, origins }), { keyring });
}
