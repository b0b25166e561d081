// Runs shell commands at the same time, and fails if any does. The checks use one core, and the tests often wait.
import { spawn } from "node:child_process";
import { once } from "node:events";

const run = async (command) => (await once(spawn(command, { shell: true, stdio: "inherit" }), "exit"))[0] === 0;

const commands = process.argv.slice(2);
const passed = await Promise.all(commands.map(run));
for (const command of commands.filter((_, index) => !passed[index])) console.error(`Failed: ${command}`);
process.exitCode = passed.every(Boolean) ? 0 : 1;
