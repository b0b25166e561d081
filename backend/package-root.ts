import { createRequire } from "node:module";
import { dirname } from "node:path";

const require = createRequire(import.meta.url);

/** The folder of `package.json`, whether this runs from the source or from `dist`. */
export const packageRoot = dirname(require.resolve("forelane/package.json"));

export const { version } = require("forelane/package.json") as { version: string };
