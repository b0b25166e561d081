const ARRAY_TYPES = { Uint8Array, Int32Array, Uint32Array, Float32Array, Float64Array };
type ArrayType = keyof typeof ARRAY_TYPES;

interface ArrayEntry {
  packedArray: ArrayType;
  /** In bytes from the end of the header. */
  offset: number;
  length: number;
}

const aligned = (bytes: number) => Math.ceil(bytes / 8) * 8;

/** Copies JSON with typed arrays in it into one buffer: the length of a JSON header, the header, then the arrays. */
export function pack(value: unknown): SharedArrayBuffer {
  const offsets = new Map<ArrayBufferView, number>();
  let size = 0;
  const json = JSON.stringify(value, (_, part: unknown) => {
    if (!ArrayBuffer.isView(part)) return part;
    if (!offsets.has(part)) {
      offsets.set(part, size);
      size += aligned(part.byteLength);
    }
    return { packedArray: part.constructor.name, offset: offsets.get(part), length: (part as Uint8Array).length };
  });
  const header = new TextEncoder().encode(json);
  const start = aligned(4 + header.length);
  const bytes = new Uint8Array(new SharedArrayBuffer(start + size));
  new DataView(bytes.buffer).setUint32(0, header.length, true);
  bytes.set(header, 4);
  for (const [array, offset] of offsets) {
    bytes.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), start + offset);
  }
  return bytes.buffer;
}

/** The value again, with its typed arrays as views of the buffer. */
export function unpack(buffer: SharedArrayBuffer): unknown {
  const headerLength = new DataView(buffer).getUint32(0, true);
  const start = aligned(4 + headerLength);
  const revive = (part: unknown): unknown => {
    if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
    if (!("packedArray" in part))
      return Object.fromEntries(Object.entries(part).map(([key, one]) => [key, revive(one)]));
    const { packedArray, offset, length } = part as ArrayEntry;
    const View: new (buffer: SharedArrayBuffer, offset: number, length: number) => unknown = ARRAY_TYPES[packedArray];
    return new View(buffer, start + offset, length);
  };
  return revive(JSON.parse(Buffer.from(buffer, 4, headerLength).toString()));
}
