import { Option, type Command } from "commander";
import { Key, Keys, NewKey, Role, NARROW_ROLES } from "../protocol/keys.ts";
import { ask, keyFlag, urlFlag } from "./import-client.ts";

const PATHS = { osrm: "", tiles: "/v1/tiles.json", tracker: "/osmand", detector: "/v1/readings" };

const addServerFlags = (command: Command) => command.addOption(urlFlag()).addOption(keyFlag());

function lineOf({ id, role, name, fleet, createdAt, revokedAt }: Key): string {
  const state = revokedAt ? `revoked ${revokedAt.slice(0, 10)}` : `made ${createdAt.slice(0, 10)}`;
  return `${id}  ${role.padEnd(8)}  ${state.padEnd(18)}  ${name}${fleet !== undefined && fleet !== name ? ` (fleet ${fleet})` : ""}`;
}

export function addKeysCommand(program: Command): void {
  const keys = program.command("keys").description("make, list and revoke the keys of a running server");

  addServerFlags(keys.command("create").description("make a key, and print it"))
    .argument("<name>", "whose it is")
    .addOption(new Option("--role <role>", "what it may do").choices(Role.options).makeOptionMandatory())
    .option("--fleet <name>", "for a fleet's or a tracker's key: the fleet")
    .action(async (name: string, { url, role, fleet }: { url: string; role: Role; fleet?: string }) => {
      const made = await ask(
        url,
        "/v1/keys",
        { method: "POST", body: JSON.stringify({ name, role, fleet }) },
        NewKey,
        "No key was made",
      );
      console.error(`${lineOf(made)}\nThe key is shown only this once.`);
      const narrow = NARROW_ROLES.find((one) => one === role);
      if (narrow) console.error(`As a URL: ${url.replace(/\/+$/, "")}/k/${made.key}${PATHS[narrow]}`);
      console.log(made.key);
    });

  addServerFlags(keys.command("list").description("list the keys")).action(async ({ url }: { url: string }) => {
    const { keys } = await ask(url, "/v1/keys", {}, Keys, "The keys could not be listed");
    console.log(keys.map(lineOf).join("\n") || "There are no keys.");
  });

  addServerFlags(keys.command("revoke").description("end a key, with its sessions and its trips' tokens"))
    .argument("<id>", "as `keys list` gives it")
    .action(async (id: string, { url }: { url: string }) => {
      console.log(
        lineOf(await ask(url, `/v1/keys/${encodeURIComponent(id)}`, { method: "DELETE" }, Key, "No key was revoked")),
      );
    });
}
