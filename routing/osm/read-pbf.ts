import { inflateSync } from "node:zlib";
import type { PbfReader } from "pbf";
import { BoundedPbf } from "./bounded-pbf.ts";
import type { ElementSink, Member } from "./elements.ts";
import { ContentError } from "./map-error.ts";

// The format's own limits: https://wiki.openstreetmap.org/wiki/PBF_Format
const MAX_HEADER_BYTES = 64 * 1024;
const MAX_BLOB_BYTES = 32 * 1024 * 1024;
const KNOWN_FEATURES = ["OsmSchema-V0.6", "DenseNodes"];
const MEMBER_TYPES = ["node", "way", "relation"] as const;
const COMPRESSIONS: Record<number, string> = { 4: "LZMA", 5: "bzip2", 6: "LZ4", 7: "Zstandard" };

/** Reads OSM PBF one block at a time. */
export async function readPbf(chunks: AsyncIterable<Buffer>, sink: ElementSink): Promise<void> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    pending = Buffer.concat([pending, chunk]);
    for (let used; (used = readBlock(pending, sink)) > 0;) pending = pending.subarray(used);
  }
  if (pending.length > 0) throw new ContentError("is truncated: it ends in the middle of a block. Download it again");
}

/** Returns the bytes used, or 0 if the block is not all there yet. */
function readBlock(bytes: Buffer, sink: ElementSink): number {
  if (bytes.length < 4) return 0;
  const blobStart = 4 + bytes.readUInt32BE(0);
  if (blobStart > MAX_HEADER_BYTES) throw damaged("a block header is too long");
  if (bytes.length < blobStart) return 0;
  try {
    const header = new BoundedPbf(bytes.subarray(4, blobStart));
    let [type, size] = ["", 0];
    for (let field; (field = header.nextField());) {
      if (field === 1) type = header.readString();
      else if (field === 3) size = header.readVarint();
    }
    if (size > MAX_BLOB_BYTES) throw damaged("a block is too long");
    if (bytes.length < blobStart + size) return 0;
    const block = new BoundedPbf(unpack(bytes.subarray(blobStart, blobStart + size)));
    if (type === "OSMHeader") checkFeatures(block);
    else if (type === "OSMData") new DataBlock(block, sink).read();
    return blobStart + size;
  } catch (error) {
    const fromDecoding = error instanceof Error && error.constructor === Error;
    throw fromDecoding || error instanceof RangeError ? damaged(error.message) : error;
  }
}

function damaged(cause: string): ContentError {
  return new ContentError(`is a damaged PBF file (${cause}). Download it again`);
}

function unpack(bytes: Uint8Array): Uint8Array {
  const blob = new BoundedPbf(bytes);
  for (let field; (field = blob.nextField());) {
    if (field === 1) return blob.readBytes();
    if (field === 3) return inflateSync(blob.readBytes(), { maxOutputLength: MAX_BLOB_BYTES, chunkSize: 256 * 1024 });
    if (field in COMPRESSIONS) {
      throw new ContentError(`is compressed with ${COMPRESSIONS[field]}. Write it again with zlib, as osmium cat does`);
    }
  }
  throw damaged("a block has no data");
}

function checkFeatures(header: PbfReader): void {
  for (let field; (field = header.nextField());) {
    if (field !== 4) continue;
    const feature = header.readString();
    if (feature === "HistoricalInformation") throw new ContentError("is a history file. Use an extract of the present");
    if (!KNOWN_FEATURES.includes(feature))
      throw new ContentError(`needs the PBF feature ${feature}, which is not read`);
  }
}

/** Of a plain object, V8 would make a class for each list of keys, and a map has tens of thousands. */
const noTags = () => Object.create(null) as Record<string, string>;

function undoDeltas(values: number[]): number[] {
  for (let i = 1; i < values.length; i++) values[i] += values[i - 1];
  return values;
}

class DataBlock {
  readonly #pbf: PbfReader;
  readonly #sink: ElementSink;
  readonly #strings: string[] = [];
  // In nanodegrees.
  #granularity = 100;
  #latOffset = 0;
  #lonOffset = 0;

  constructor(pbf: PbfReader, sink: ElementSink) {
    this.#pbf = pbf;
    this.#sink = sink;
  }

  read(): void {
    const pbf = this.#pbf;
    // The scale of the coordinates comes after the groups that use it.
    const groups: Uint8Array[] = [];
    for (let field; (field = pbf.nextField());) {
      if (field === 1) {
        for (const end = pbf.readVarint() + pbf.pos; pbf.nextField(end);) this.#strings.push(pbf.readString());
      } else if (field === 2) groups.push(pbf.readBytes());
      else if (field === 17) this.#granularity = pbf.readVarint();
      else if (field === 19) this.#latOffset = pbf.readVarint(true);
      else if (field === 20) this.#lonOffset = pbf.readVarint(true);
    }
    for (const bytes of groups) {
      const group = new BoundedPbf(bytes);
      for (let field; (field = group.nextField());) {
        if (field > 4) continue;
        const end = group.readVarint() + group.pos;
        if (field === 1) this.#readNode(group, end);
        else if (field === 2) this.#readDenseNodes(group, end);
        else if (field === 3) this.#readWay(group, end);
        else this.#readRelation(group, end);
      }
    }
  }

  #emitNode(id: number, lon: number, lat: number, tags?: Record<string, string>): void {
    const scale = this.#granularity;
    this.#sink.node(id, (this.#lonOffset + scale * lon) / 1e9, (this.#latOffset + scale * lat) / 1e9, tags);
  }

  #tags(keys: number[], values: number[]): Record<string, string> {
    const tags = noTags();
    for (let i = 0; i < keys.length; i++) tags[this.#strings[keys[i]]] = this.#strings[values[i]];
    return tags;
  }

  #readNode(pbf: PbfReader, end: number): void {
    let [id, lat, lon] = [0, 0, 0];
    const [keys, values]: number[][] = [[], []];
    for (let field; (field = pbf.nextField(end));) {
      if (field === 1) id = pbf.readSVarint();
      else if (field === 2) pbf.readPackedVarint(keys);
      else if (field === 3) pbf.readPackedVarint(values);
      else if (field === 8) lat = pbf.readSVarint();
      else if (field === 9) lon = pbf.readSVarint();
    }
    this.#emitNode(id, lon, lat, keys.length > 0 ? this.#tags(keys, values) : undefined);
  }

  #readDenseNodes(pbf: PbfReader, end: number): void {
    const columns: (Uint8Array | undefined)[] = [];
    for (let field; (field = pbf.nextField(end));) if (field <= 10) columns[field] = pbf.readBytes();
    const [ids, lats, lons, pairs] = [1, 8, 9, 10].map((field) => new BoundedPbf(columns[field] ?? new Uint8Array()));
    for (let id = 0, lon = 0, lat = 0; ids.pos < ids.length;) {
      let tags: Record<string, string> | undefined;
      for (let key; pairs.pos < pairs.length && (key = pairs.readVarint()) !== 0;) {
        (tags ??= noTags())[this.#strings[key]] = this.#strings[pairs.readVarint()];
      }
      this.#emitNode((id += ids.readSVarint()), (lon += lons.readSVarint()), (lat += lats.readSVarint()), tags);
    }
  }

  #readWay(pbf: PbfReader, end: number): void {
    let id = 0;
    const keys: number[] = [];
    const values: number[] = [];
    const nodes: number[] = [];
    const lats: number[] = [];
    const lons: number[] = [];
    for (let field; (field = pbf.nextField(end));) {
      if (field === 1) id = pbf.readVarint(true);
      else if (field === 2) pbf.readPackedVarint(keys);
      else if (field === 3) pbf.readPackedVarint(values);
      else if (field === 8) undoDeltas(pbf.readPackedSVarint(nodes));
      else if (field === 9) undoDeltas(pbf.readPackedSVarint(lats));
      else if (field === 10) undoDeltas(pbf.readPackedSVarint(lons));
    }
    // A file with the feature LocationsOnWays has its untagged nodes only here.
    for (let i = 0; i < lats.length; i++) this.#emitNode(nodes[i], lons[i], lats[i]);
    this.#sink.way(id, nodes, this.#tags(keys, values));
  }

  #readRelation(pbf: PbfReader, end: number): void {
    let id = 0;
    const [keys, values, roles, refs, types]: number[][] = [[], [], [], [], []];
    for (let field; (field = pbf.nextField(end));) {
      if (field === 1) id = pbf.readVarint(true);
      else if (field === 2) pbf.readPackedVarint(keys);
      else if (field === 3) pbf.readPackedVarint(values);
      else if (field === 8) pbf.readPackedVarint(roles);
      else if (field === 9) undoDeltas(pbf.readPackedSVarint(refs));
      else if (field === 10) pbf.readPackedVarint(types);
    }
    const members = refs.map((ref, i): Member => ({
      type: MEMBER_TYPES[types[i]],
      ref,
      role: this.#strings[roles[i]],
    }));
    this.#sink.relation(id, members, this.#tags(keys, values));
  }
}
