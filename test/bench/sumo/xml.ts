import { createReadStream, writeFileSync } from "node:fs";
import { SaxesParser } from "saxes";

/** Calls `readers[name]` with the attributes of each element of that name, in the order of the file. */
export async function readXml(path, readers, { unfinished = false } = {}) {
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => readers[name]?.(attributes));
  for await (const chunk of createReadStream(path, "utf8")) parser.write(chunk);
  if (!unfinished) parser.close();
}

const escaped = (value) => String(value).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

export function element(name, attributes, children = []) {
  const opening = [name, ...Object.entries(attributes).map(([key, value]) => `${key}="${escaped(value)}"`)].join(" ");
  return children.length > 0 ? `<${opening}>\n${children.join("\n")}\n</${name}>` : `<${opening}/>`;
}

export function writeXml(path, root, children, attributes = {}) {
  writeFileSync(path, `<?xml version="1.0" encoding="UTF-8"?>\n${element(root, attributes, children)}\n`);
  return path;
}
