export type Tags = Readonly<Record<string, string | undefined>>;

export interface Member {
  type: "node" | "way" | "relation";
  ref: number;
  role: string;
}

/** Takes a file's elements in whatever order the file has them. */
export interface ElementSink {
  /** A node may be given again; tags given once are kept. */
  node(id: number, lon: number, lat: number, tags?: Tags): void;
  way(id: number, nodes: number[], tags: Tags): void;
  relation(id: number, members: Member[], tags: Tags): void;
}

/** OSM keeps coordinates as whole numbers of this fraction of a degree, and so does the graph. */
export const UNITS_PER_DEGREE = 1e7;
