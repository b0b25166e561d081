import { SaxesParser } from "saxes";
import type { ElementSink, Member } from "./elements.ts";
import { checkElement } from "./extract.ts";
import { ContentError, refuseUnfinished } from "./map-error.ts";

type Attributes = Record<string, string | undefined>;

/** Reads OSM XML as the API, Overpass and editors write it. */
export async function readXml(texts: AsyncIterable<string>, sink: ElementSink): Promise<void> {
  const parser = new SaxesParser();
  let root: string | undefined;
  let element: Attributes = {};
  let tags: Record<string, string> | undefined;
  let nodes: number[] = [];
  let members: Member[] = [];
  let text = "";
  let ended = false;
  let [depth, elementStart] = [0, 0];

  const numberIn = (attributes: Attributes, name: string): number => {
    const value = Number(attributes[name] || NaN);
    if (Number.isFinite(value)) return value;
    const found = attributes[name] === undefined ? `no ${name}` : `${name}="${attributes[name]}", which is no number,`;
    throw new ContentError(`has ${found} on line ${parser.line}`);
  };

  parser.on("error", (error) => {
    if (ended) throw new ContentError(`is truncated: the XML stops on line ${parser.line}. Download it again`);
    throw new ContentError(`is not well-formed XML, at line ${error.message.replace(/\.$/, "")}`);
  });
  parser.on("text", (content) => (text = content));
  parser.on("opentag", ({ name, attributes }) => {
    checkElement(0, ++depth);
    if (root === undefined && (root = name) !== "osm") {
      throw new ContentError(`is XML, but not an OSM map: it begins with <${name}>, not <osm>`);
    }
    if (name === "tag") (tags ??= {})[attributes.k] = attributes.v;
    else if (name === "nd" && "ref" in attributes) {
      const id = numberIn(attributes, "ref");
      nodes.push(id);
      // Overpass's "out geom" gives the positions here, and no nodes.
      if ("lat" in attributes) sink.node(id, numberIn(attributes, "lon"), numberIn(attributes, "lat"));
    } else if (name === "member") {
      members.push({
        type: attributes.type as Member["type"],
        ref: numberIn(attributes, "ref"),
        role: attributes.role,
      });
    } else if (name === "node" || name === "way" || name === "relation") {
      [element, tags, nodes, members] = [attributes, undefined, [], []];
    }
  });
  parser.on("closetag", ({ name }) => {
    if (--depth <= 1) elementStart = parser.position;
    if (name === "remark") refuseUnfinished(text);
    if (element.action === "delete" || element.visible === "false") return;
    if (name === "node") sink.node(numberIn(element, "id"), numberIn(element, "lon"), numberIn(element, "lat"), tags);
    else if (name === "way") sink.way(numberIn(element, "id"), nodes, tags ?? {});
    else if (name === "relation") sink.relation(numberIn(element, "id"), members, tags ?? {});
  });

  // XML allows nothing before its declaration, but a map that was pasted into a file often has a blank line there.
  for await (const part of texts) {
    parser.write(root === undefined ? part.trimStart() : part);
    checkElement(parser.position - elementStart, depth);
  }
  ended = true;
  parser.close();
}
