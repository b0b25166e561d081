/**
 * Bash reads a page's commands, so that quotes, variables, loops and pipes mean what they mean to a reader. It can start
 * no program: it is restricted and its PATH leads nowhere, so each command comes back to this process to be judged.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { findProgram } from "../support/programs.ts";

export const bash = findProgram("bash");

const PRELUDE = `
command_not_found_handle() {
  local input output name variables=()
  IFS= read -r -d '' input || true
  for name in $(compgen -e); do variables+=("$name=\${!name}"); done
  printf '%s\\0' $(($# + \${#variables[@]})) $# "$input" "$@" "\${variables[@]}" >&3
  IFS= read -r -d '' output <&3
  printf %s "$output"
}
enable -n kill
PATH=/nonexistent
set -euo pipefail -r
`;

/** A restricted shell writes no file, commands are judged one at a time, and `[--flag a|b]` is tried with `a`. */
const plain = (script) =>
  script
    .replace(/ > ([\w-]*\.[a-z.]+)( +#.*)?$/gm, " | tee $1")
    .replace(/ &( +#.*)?$/gm, "")
    .replace(/\[(--[^\]|]*)[^\]]*\]/g, "$1");

/** `handle` is given each command as `{ words, input, env }`, and answers with what it prints. */
export async function interpret(script, cwd, handle) {
  if (/\/dev\/(tcp|udp)\//.test(script)) throw new Error("bash itself may open no connection");
  const shell = spawn(bash, ["--norc", "-c", PRELUDE + plain(script)], {
    cwd,
    env: {},
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  const closed = once(shell, "close");
  let complaint = "";
  shell.stderr.on("data", (text) => (complaint += text));
  const channel = shell.stdio[3].setEncoding("utf8");
  let received = "";
  for await (const text of channel) {
    const [total, count, input, ...rest] = (received += text).split("\0");
    if (rest.length <= Number(total)) continue;
    received = "";
    const env = Object.fromEntries(rest.slice(Number(count), -1).map((pair) => pair.split(/=(.*)/s, 2)));
    const output = await handle({ words: rest.slice(0, Number(count)), input, env });
    channel.write(`${output.replaceAll("\0", "")}\0`);
  }
  const [code] = await closed;
  if (code !== 0 || complaint) throw new Error(`bash ended with ${code}: ${complaint.trim()}`);
}
