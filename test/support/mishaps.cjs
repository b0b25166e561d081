/**
 * Loaded into each of a server's threads with `--require`, so that the product needs no hooks for tests. SIGUSR2 ends all
 * of its workers. While the file that MISHAP_FILE names exists, the file system's calls fail with ENOSPC, by its text:
 * "growth" fails writes that lengthen a file, "writes" all of them, as where files are copied on write, and "syncs" fsync.
 */
const fs = process.getBuiltinModule("fs");
const { writeSync, fsyncSync } = fs;
const flag = process.env.MISHAP_FILE;

const failing = () => (fs.existsSync(flag) ? fs.readFileSync(flag, "utf8") : "");
const noSpace = (syscall) =>
  Object.assign(new Error(`ENOSPC: no space left on device, ${syscall}`), { code: "ENOSPC", errno: -28, syscall });

fs.writeSync = (file, ...rest) => {
  const what = failing();
  const stats = what && fs.fstatSync(file);
  const [, , length, position] = rest;
  if (what && stats.isFile() && (what === "writes" || (what === "growth" && !(position + length <= stats.size))))
    throw noSpace("write");
  return writeSync(file, ...rest);
};
fs.fsyncSync = (file) => {
  if (failing() === "syncs") throw noSpace("fsync");
  fsyncSync(file);
};

if (process.getBuiltinModule("worker_threads").isMainThread) {
  const workers = [];
  // The thread of a module loader is Node's own.
  process.on("worker", (worker) => worker.constructor.name === "Worker" && workers.push(worker));
  process.on("SIGUSR2", () => workers.splice(0).forEach((worker) => worker.terminate()));
}
