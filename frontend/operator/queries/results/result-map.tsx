import { useEffect, useMemo } from "preact/hooks";
import type { Overlay } from "../../../map/overlay.ts";
import { useDesk, useOverlay } from "../../desk.ts";
import { Button, Empty } from "../../kit/index.ts";
import { counted, figure } from "../../wording.ts";
import { isShape, writeCell } from "../cells.ts";
import { boxOfPlaces, partsOf, placeOf } from "../places.ts";
import { ResultTable, type Shown } from "./result-table.tsx";

/** Each shape is an element of the document, whereas segments are painted. */
const MOST_SHAPES = 400;
const MOST_ROWS = 5000;

/** Draws the rows on the dashboard's map, coloured by their first column of numbers, and lists them. */
export function ResultMap(shown: Shown) {
  const { network, palette, time, focus } = useDesk();
  const { rows, columns, at, isStream, zones } = shown;
  const most = columns.some(isShape) ? MOST_SHAPES : MOST_ROWS;
  const placed = useMemo(
    () =>
      rows.slice(0, most).flatMap(({ values, start }) => {
        const place = placeOf(values, columns, isStream ? start : at, { network, zones });
        return place ? [{ values, ...place }] : [];
      }),
    [rows, zones, !isStream && at],
  );

  useOverlay(() => {
    const measure = columns.find(({ type }) => type === "number");
    const numbers = placed.map(({ values }) => values[measure?.name ?? ""]).filter((one) => typeof one === "number");
    const [least, greatest, bands] = [Math.min(...numbers), Math.max(...numbers), palette.traffic];
    const graded = measure && least < greatest ? measure : undefined;
    const colourOf = (value: unknown) =>
      typeof value === "number" && graded
        ? bands[Math.round(((value - least) / (greatest - least)) * (bands.length - 1))]
        : "accent";
    const overlay = { segments: [], lines: [], polygons: [], markers: [], dims: placed.length > 0 } as Required<
      Omit<Overlay, "legend" | "scale">
    >;
    for (const { values, shapes, segments } of placed) {
      const colour = colourOf(values[graded?.name ?? ""]);
      if (segments.length > 0) overlay.segments.push({ ids: segments.map((index) => network.ids[index]), colour });
      for (const { points, lines, rings } of shapes.map(partsOf)) {
        const words = columns.filter((column) => !isShape(column));
        const title = words.map((column) => writeCell(values[column.name], column, at, time)).join(" · ");
        overlay.markers.push(...points.map((position) => ({ position, colour, title })));
        overlay.lines.push(...lines.map((positions) => ({ positions, colour, widthPx: 3 })));
        overlay.polygons.push(...rings.map((ring) => ({ ring, colour })));
      }
    }
    if (!graded) return overlay;
    const entries = [least, greatest].map((value) => ({
      colour: colourOf(value),
      label: writeCell(value, graded, at, time),
    }));
    return { ...overlay, legend: { title: graded.name, entries } };
  }, [placed, palette]);

  const frame = () => void (placed.length > 0 && focus(boxOfPlaces(placed, network)));
  useEffect(frame, []);

  if (placed.length === 0) {
    return (
      <Empty icon="pin" title="These rows have no place">
        Select a road, a segment, a zone’s name, a position or a geometry to see them on the map.
      </Empty>
    );
  }
  return (
    <>
      <div class="query-mapped">
        <span class="hint">
          {placed.length < rows.length ? `${figure(placed.length)} of ` : ""}
          {counted(rows.length, "row")} on the map
        </span>
        <Button kind="quiet" icon="expand" onClick={frame}>
          Zoom to them
        </Button>
      </div>
      <ResultTable {...shown} />
    </>
  );
}
