/** The manual's JavaScript, run in this process. A comment after a `console.log` is the line that it must print. */
import { format } from "node:util";
import { transformWithOxc } from "vite";
import { expect, vi } from "vitest";
import { isOwn, onlyChecked, onOwnServer } from "./verdicts.ts";

/** All that an example may import. test/package tries the package's own names on an installed copy. */
const MODULES = {
  "forelane/client": () => import("../../backend/client/index.ts"),
  "forelane/stream": () => import("../../backend/stream/index.ts"),
  "./backend/protocol/view-frame.ts": () => import("../../backend/protocol/view-frame.ts"),
  "./routing/tracking/tracker.ts": () => import("../../routing/tracking/tracker.ts"),
  "node:zlib": () => import("node:zlib"),
  async "socket.io-client"(sockets) {
    const { io } = await import("socket.io-client");
    return { io: (url, options) => sockets.at(sockets.push(io(url, { ...options, forceNew: true })) - 1) };
  },
};

const FOR_A_BROWSER = /^(L\.Routing\.|map\.addSource\(|const \w+ = new EventSource\()/;
const IMPORT = /^import (\{[^}]*\}) from ("[^"]+");$/gm;
const ADDRESS = /(?<=["'`])\w+:\/\/[^"'`]*/g;
const AsyncFunction = (async () => {}).constructor;

const patternOf = (line) => new RegExp(`^${line.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replaceAll("…", ".*")}$`, "s");

export async function program({ text }, setting) {
  await transformWithOxc(text, "example.js");
  if (FOR_A_BROWSER.test(text)) return onlyChecked("it needs a browser, so only its syntax is checked");
  const code = text.replace(ADDRESS, (address) => onOwnServer(address, setting));
  if (code.match(ADDRESS)?.some((address) => !isOwn(address, setting))) return onlyChecked("it names another host");
  const promised = [...text.matchAll(/console\.log\(.*; \/\/ (.*)/g)].map(([, line]) => line);
  if (promised.length === 0) throw new Error("no comment after a console.log says what it prints");

  const [printed, sockets] = [[], []];
  function load(name) {
    if (!Object.hasOwn(MODULES, name)) throw new Error(`the module ${name} has no rule in test/manual/programs.ts`);
    return MODULES[name](sockets);
  }
  const body = `"use strict";${code.replace(IMPORT, "const $1 = await load($2);")}`;
  const log = (...parts) => printed.push(format(...parts));
  try {
    await new AsyncFunction("load", "console", "process", body)(load, { log, error: log }, { env: {} });
    // One that listens goes on for ever, so it is stopped once it has had its say.
    if (sockets.length > 0)
      await vi.waitFor(() => expect(printed.length).toBeGreaterThanOrEqual(promised.length), 60_000);
  } finally {
    for (const socket of sockets) socket.close();
  }
  const lines = sockets.length > 0 ? printed.slice(0, promised.length) : printed;
  if (lines.length !== promised.length || !promised.every((line, index) => patternOf(line).test(lines[index])))
    throw new Error(`it printed ${JSON.stringify(lines)}`);
  return { output: lines.join("\n") };
}
