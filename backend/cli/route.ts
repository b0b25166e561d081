import type { Command } from "commander";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { parse } from "../protocol/problem.ts";
import { Intent, Language, Policy, Vehicle, type Trip } from "../protocol/trips.ts";
import { Heading, Time, type Position } from "../protocol/values.ts";
import { detailsOf } from "../server/trip-view.ts";
import { Atlas } from "../traffic/atlas.ts";
import { declare } from "../trips/declare.ts";
import { flag, UsageError, userPath } from "./flags.ts";
import { addMapOptions, mapFlag, openMap, Path, type MapOptions } from "./map-options.ts";

interface RouteOptions extends MapOptions {
  data?: string;
  format: "text" | "geojson";
  policy: Policy;
  departAt?: number;
  arriveBy?: number;
  heading?: number;
  vehicle?: string;
  heightM?: number;
  widthM?: number;
  weightT?: number;
  avoid?: string[];
  avoidArea?: string;
  language?: string;
}

const AVOIDABLE = ["tolls", "ferries", "motorways"];
const Avoided = z
  .string()
  .transform((list) => list.split(","))
  .pipe(z.array(z.enum(AVOIDABLE, `must be some of ${AVOIDABLE.join(",")}`)));
const Numeral = z.string().transform(Number).pipe(z.number("must be a number"));

function positionOf(text: string): Position {
  const numbers = text.split(",").map((part) => (part.trim() === "" ? NaN : Number(part)));
  if (numbers.length === 2 && numbers.every(Number.isFinite)) return [numbers[0], numbers[1]];
  if (/^--?[a-z]/i.test(text)) throw new UsageError(`There is no flag ${text}. Add --help for the flags.`);
  throw new UsageError(`"${text}" is not a position. Write lon,lat with no space, such as 11.9746,57.7089.`);
}

/** The polygons of any GeoJSON object, left for the trip's schema to check. */
function polygonsIn(value: unknown): unknown[] {
  const { type, coordinates, geometry, features, geometries } = (value ?? {}) as Record<string, unknown>;
  if (type === "Polygon") return [{ type, coordinates }];
  if (type === "MultiPolygon") return [coordinates].flat().map((rings) => ({ type: "Polygon", coordinates: rings }));
  return [geometry ?? features ?? geometries ?? []].flat().flatMap(polygonsIn);
}

function readArea(file: string): unknown[] {
  let polygons;
  try {
    polygons = polygonsIn(JSON.parse(new TextDecoder().decode(readFileSync(file))));
  } catch (error) {
    throw new UsageError(`--avoid-area: ${file} cannot be read as GeoJSON: ${(error as Error).message}`);
  }
  if (polygons.length === 0) throw new UsageError(`--avoid-area: ${file} has no polygon in it.`);
  return polygons;
}

function intentOf(words: string[], options: RouteOptions): Intent {
  const [start, ...via] = words.map(positionOf);
  const destination = via.pop();
  if (!destination) throw new UsageError("Give a start and a destination, each as lon,lat.");
  const { policy, departAt, arriveBy, heading, language, heightM, widthM, weightT, avoid = [], avoidArea } = options;
  return parse(Intent, {
    ...{ start, via, destination, policy, departAt, arriveBy, heading, language },
    vehicle: { class: options.vehicle, heightM, widthM, weightT },
    avoid: { ...Object.fromEntries(avoid.map((kind) => [kind, true])), polygons: avoidArea && readArea(avoidArea) },
  });
}

function distanceText(metres: number): string {
  return metres < 999.5 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`;
}

function durationText(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (ms < 59_500) return `${Math.round(ms / 1000)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function textOf({ departAt, arriveAt, distanceM, steps }: Trip, timeZone: string): string {
  // The Swedish form of a date is the ISO one.
  const local = (time: string) => new Date(time).toLocaleString("sv", { timeZone });
  const duration = durationText(Date.parse(arriveAt) - Date.parse(departAt));
  return [
    `${distanceText(distanceM)}, ${duration} on empty roads`,
    `Leave ${local(departAt)}, arrive ${local(arriveAt)} (${timeZone})`,
    "",
    ...steps.map(({ text, type, distanceM }) => {
      // A name from the map must not be able to steer the terminal.
      return `${(type === "arrive" ? "" : distanceText(distanceM)).padStart(8)}  ${text.replace(/\p{Cc}/gu, " ")}`;
    }),
  ].join("\n");
}

function featureOf({ geometry, policy, departAt, arriveAt, distanceM, steps, segments }: Trip) {
  return { type: "Feature", geometry, properties: { policy, departAt, arriveAt, distanceM, steps, segments } };
}

async function route(words: string[], options: RouteOptions): Promise<void> {
  const intent = intentOf(words, options);
  const { graph, router } = await openMap(options, join(options.data ?? userPath(".forelane"), "maps"));
  const atlas = new Atlas(graph);
  // Nothing is booked, so no time is too early or too far ahead.
  const now = intent.departAt ?? intent.arriveBy ?? Date.now();
  const [trip] = declare("", intent, { network: atlas, router, now, cti: -Infinity });
  const details = detailsOf(trip, { atlas, now });
  console.log(options.format === "text" ? textOf(details, graph.timeZone) : JSON.stringify(featureOf(details)));
}

export function addRouteCommand(program: Command): void {
  const command = program
    .command("route")
    .description("print one route, with directions")
    .argument("<lon,lat...>", "the start, any vias, and the destination")
    // Otherwise a position west of Greenwich would be taken for a flag. `positionOf` refuses the real unknown flags.
    .allowUnknownOption();
  addMapOptions(command.addOption(mapFlag()))
    .addOption(flag("--data <dir>", "where the prepared map is kept (default: .forelane)", Path))
    .addOption(flag("--format <format>", "what to print").choices(["text", "geojson"]).default("text"))
    .addOption(flag("--policy <policy>", "how to choose the route").choices(Policy.options).default("fastest"))
    .addOption(flag("--depart-at <time>", "such as 2026-03-02T08:30:00Z (default: now)", Time))
    .addOption(flag("--arrive-by <time>", "leave as late as this allows", Time).conflicts("departAt"))
    .addOption(flag("--heading <degrees>", "which way the vehicle faces at the start", Numeral.pipe(Heading)))
    .addOption(flag("--vehicle <class>", "(default: car)").choices(Vehicle.shape.class.unwrap().options))
    .addOption(flag("--height-m <metres>", "the vehicle's height", Numeral))
    .addOption(flag("--width-m <metres>", "the vehicle's width", Numeral))
    .addOption(flag("--weight-t <tonnes>", "the vehicle's weight", Numeral))
    .addOption(flag("--avoid <kinds>", `some of ${AVOIDABLE.join(",")}`, Avoided))
    .addOption(flag("--avoid-area <file>", "GeoJSON polygons to keep out of", Path))
    .addOption(flag("--language <tag>", "of the directions, such as de or pt-BR (default: en)", Language))
    .addHelpText("after", "\nExample: forelane route 11.9746,57.7089 11.9530,57.6960 --language sv")
    .action(route);
}
