// Ways to spoil a good file. Each takes `below(n)`, which gives a random whole number under n.
import { gzipSync } from "node:zlib";

export const pick = (below, choices) => choices[below(choices.length)];

const NUMBERS = [
  "0",
  "-1",
  "-0",
  "1e999",
  "1e-999",
  "NaN",
  "4294967296",
  "9007199254740993",
  "8.64e18",
  "90",
  "180",
  "",
];
const TOKENS = [
  ...`"',;\t|\n\r\0\\<>&{}[]():-+./*# %=\ufeff\ud800`,
  ...["__proto__", "constructor", "toString", "null", "sep=", "&#x110000;", "<![CDATA[", "<!--", "/*", "24:60", "Z"],
];
const VALUES = [
  ...[null, true, 0, -1, 1e308, 2 ** 53, 0.5, "", " ", "x", "constructor", "__proto__", "9999-99-99", "+275760-09-13"],
  ...[[], {}, [[]], [null], [null, null], [{}], ["a", "b"], [0, 0], [[1e308, -1e308]], { toString: 1, valueOf: 1 }],
  ...[{ type: "Point" }, { length: 2 ** 32 }, "DEEP LIST", "DEEP OBJECT", "LONG LIST"],
];
/** Enough to overflow the stack, and to show work that grows with the square of a length. */
const MANY = 150_000;

const splice = (bytes, at, count, put = "") =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(put), bytes.subarray(at + count)]);

function replaceMatch(below, bytes, pattern, put) {
  const matches = [...bytes.toString("latin1").matchAll(pattern)];
  if (matches.length === 0) return bytes;
  const match = pick(below, matches);
  return splice(bytes, match.index, match[0].length, put);
}

const ON_BYTES = [
  (below, bytes, at) => splice(bytes, at, 1, [below(256)]),
  (below, bytes, at) => splice(bytes, at, 1 + below(12)),
  (below, bytes, at) => bytes.subarray(0, at),
  (below, bytes, at) => splice(bytes, at, 0, bytes.subarray(below(bytes.length + 1)).subarray(0, 1 + below(60))),
];
/** A varint that claims far more than there is. */
const ON_BINARY = [
  ...ON_BYTES,
  (below, bytes, at) => splice(bytes, at, 1, [...Array(1 + below(9)).fill(0xff), pick(below, [1, 7, 0x7f])]),
];
const ON_TEXT = [
  ...ON_BYTES,
  (below, bytes, at) => splice(bytes, at, below(2), pick(below, TOKENS)),
  (below, bytes) => replaceMatch(below, bytes, /-?\d+(\.\d+)?/g, pick(below, NUMBERS)),
  (below, bytes) => replaceMatch(below, bytes, /\d+/g, pick(below, NUMBERS)),
  (below, bytes) => replaceMatch(below, bytes, /\w+/g, pick(below, TOKENS)),
  (below, bytes) => replaceMatch(below, bytes, /\w+/g, pick(below, bytes.toString().match(/\w+/g) ?? [""])),
  (below, bytes) => replaceMatch(below, bytes, / \w+="[^"]*"/g, ""),
];

/** Repeats a character, or a piece of the file, a great many times. */
function stretched(below, bytes, most) {
  const at = below(4) === 0 ? 0 : below(bytes.length + 1);
  const piece = below(2) ? Buffer.from(pick(below, [...TOKENS, "1", "a"])) : bytes.subarray(at, at + 1 + below(8));
  return piece.length > 0 ? splice(bytes, at, 0, Buffer.alloc(most - (most % piece.length), piece)) : bytes;
}

export function spoilBinary(below, bytes) {
  for (let left = 1 + below(3); left > 0; left--) bytes = pick(below, ON_BINARY)(below, bytes, below(bytes.length + 1));
  return bytes;
}

export function spoilText(below, text, longestRun = MANY) {
  let bytes = Buffer.from(text);
  if (below(25) === 0) return stretched(below, bytes, longestRun);
  for (let left = 1 + below(3); left > 0; left--) bytes = pick(below, ON_TEXT)(below, bytes, below(bytes.length + 1));
  return bytes;
}

/** Mostly it stays JSON, and has a value of the wrong shape somewhere. */
export function spoilJson(below, value, write = JSON.stringify) {
  if (below(4) === 0) return spoilText(below, write(value));
  const copy = JSON.parse(JSON.stringify(value));
  const placesIn = (part) =>
    part && typeof part === "object" ? Object.keys(part).flatMap((key) => [[part, key], ...placesIn(part[key])]) : [];
  for (let left = 1 + below(2); left > 0; left--) {
    const [part, key] = pick(below, placesIn(copy));
    part[key] = below(10) === 0 ? undefined : structuredClone(pick(below, VALUES));
  }
  const text = write(copy)
    .replace('"DEEP LIST"', () => "[".repeat(MANY / 10) + "]".repeat(MANY / 10))
    .replace('"DEEP OBJECT"', () => `${'{"a":'.repeat(MANY / 10)}1${"}".repeat(MANY / 10)}`)
    .replace('"LONG LIST"', () => `[${"0,".repeat(MANY)}0]`);
  return Buffer.from(text);
}

/** As it might have been saved or sent. */
export function wrapped(below, bytes) {
  const way = below(20);
  if (way === 0) return gzipSync(bytes);
  if (way === 1) return spoilBinary(below, gzipSync(bytes));
  return way === 2 ? Buffer.from(`\ufeff${bytes}`, "utf16le").subarray(0, below(2) ? undefined : -1) : bytes;
}

/** A small gzip file that unpacks to `head` and then `mb` megabytes of `filling`. */
export function bomb(head, filling, mb) {
  const member = gzipSync(Buffer.alloc(2 ** 20 - (2 ** 20 % filling.length), filling));
  return Buffer.concat([gzipSync(head), ...Array(mb).fill(member)]);
}

/** Nine entities, each ten of the one before. */
export function withEntities(root, body) {
  const entities = Array.from({ length: 9 }, (_, i) => `<!ENTITY e${i + 1} "${`&e${i};`.repeat(10)}">`);
  return Buffer.from(`<!DOCTYPE ${root} [<!ENTITY e0 "ha">${entities.join("")}]><${root}>${body}</${root}>`);
}
