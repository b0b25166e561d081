import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  root: fileURLToPath(new URL("frontend", import.meta.url)),
  build: { outDir: "../dist/frontend", emptyOutDir: true },
});
