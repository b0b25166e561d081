import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vite";

const inFrontend = (path: string) => fileURLToPath(new URL(`frontend/${path}`, import.meta.url));

/** At the root and under a fixed name, since a worker's address bounds its scope and is how a browser finds updates. */
const WORKER = "drive-worker.js";

/** Tells the driver's service worker which files to keep. A new build thereby changes it, and phones update. */
const listFilesForWorker: Plugin = {
  name: "list-files-for-worker",
  enforce: "post",
  generateBundle(_, bundle) {
    const withImports = (name: string): string[] => {
      const chunk = bundle[name];
      if (chunk.type !== "chunk") return [name];
      const { importedCss = [], importedAssets = [] } = chunk.viteMetadata ?? {};
      return [name, ...importedCss, ...importedAssets, ...chunk.imports.flatMap(withImports)];
    };
    const built = Object.keys(bundle).filter((name) => /^assets\/(drive-.*\.js|logo-.*)$/.test(name));
    const copied = readdirSync(inFrontend("public/drive")).map((name) => `drive/${name}`);
    const files = [...new Set([...built.flatMap(withImports), ...copied])].map((name) => `/${name}`);
    const version = createHash("sha1").update(files.join()).digest("hex").slice(0, 12);
    const worker = bundle[WORKER];
    if (worker.type === "chunk") worker.code = `const BUILD=${JSON.stringify({ version, files })};${worker.code}`;
  },
};

export default defineConfig({
  root: inFrontend(""),
  plugins: [listFilesForWorker],
  build: {
    outDir: "../dist/frontend",
    emptyOutDir: true,
    rolldownOptions: {
      input: {
        operator: inFrontend("index.html"),
        fleet: inFrontend("fleet.html"),
        drive: inFrontend("drive/index.html"),
        arrival: inFrontend("drive/arrival.html"),
        docs: inFrontend("docs/index.html"),
        worker: inFrontend("driver/worker.ts"),
      },
      output: { entryFileNames: ({ name }) => (name === "worker" ? WORKER : "assets/[name]-[hash].js") },
    },
  },
});
