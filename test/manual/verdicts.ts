/** An example is run, and gives `{ output }`; or it is only checked, and gives `{ reason }`; or it is wrong, and throws. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./pages.ts";

export const onlyChecked = (reason) => ({ reason });

/** Where the manual's reader has their server. */
const READERS_SERVER = /^(http:\/\/)?(localhost|127\.0\.0\.1):8080(?=\/|$)/;

export const onOwnServer = (word, { server }) => word.replace(READERS_SERVER, server.url);
export const isOwn = (address, { server }) => `${address}/`.startsWith(`${server.url}/`);

/** A word in capitals, or with an ellipsis, stands for something of the reader's. */
export const isPlaceholder = (word) => /^[A-Z]+(_[A-Z]+)*$|…/.test(word);

export function mustExist(path) {
  if (!existsSync(join(ROOT, path))) throw new Error(`${path} is not in the repository`);
}

/** A bare name that is not there is a file of the reader's. A path into a folder of the repository must be right. */
export function isReadersFile(path, { folder }) {
  if (existsSync(join(folder, path))) return false;
  if (/^\w.*\//.test(path)) mustExist(path);
  return true;
}
