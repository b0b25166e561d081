import { SaxesParser } from "saxes";
import { refusal, type Row, type Sheet } from "./sheet.ts";

const CHUNK = 16_384;

/** Each point of a track is a row. Routes and waypoints are plans and marks, which nobody has driven. */
export function* readGpx(text: string): Generator<void, Sheet> {
  const parser = new SaxesParser();
  const rows: Row[] = [];
  const path: string[] = [];
  const names = new Set<string>();
  let [content, name, tracks, firstOfTrack] = ["", "", 0, 0];
  // XML allows nothing before its declaration.
  const start = text.search(/\S/);
  const linesBefore = text.slice(0, start).split("\n").length - 1;

  parser.on("error", ({ message }) => {
    throw refusal(`is not well-formed XML, or is cut short, at line ${message.replace(/\.$/, "")}`);
  });
  for (const event of ["text", "cdata"] as const) parser.on(event, (part: string) => (content += part));
  parser.on("opentag", (tag) => {
    const element = tag.name.replace(/^.*:/, "");
    if (path.push(element) === 1 && element !== "gpx") {
      throw refusal(
        `is ${element.toLowerCase() === "html" ? "a web page" : "XML"} and not GPX: it begins with <${element}>`,
      );
    }
    content = "";
    if (element === "trk") [name, firstOfTrack] = ["", rows.length];
    const { lat, lon } = tag.attributes;
    if (element === "trkpt") rows.push({ row: parser.line + linesBefore, cells: { lat, lon } });
  });
  parser.on("closetag", () => {
    const [element, parent] = [path.pop(), path.at(-1)];
    if (parent === "trkpt" && element === "time") rows[rows.length - 1].cells.time = content.trim() || undefined;
    if (parent === "trk" && element === "name") name = content.replace(/\s+/g, " ").trim().slice(0, 100);
    if (element !== "trk") return;
    tracks++;
    const id = !name ? `track-${tracks}` : names.has(name) ? `${name} (${tracks})` : name;
    names.add(id);
    for (let i = firstOfTrack; i < rows.length; i++) rows[i].cells.id = id;
  });
  for (let at = start; at < text.length; at += CHUNK) {
    parser.write(text.slice(at, at + CHUNK));
    yield;
  }
  parser.close();
  if (rows.length === 0) throw refusal("is GPX with no track points; routes and waypoints are not recorded drives");
  return { format: "gpx", rows, headings: { id: "name", lat: "lat", lon: "lon", time: "time" }, unread: new Map() };
}
