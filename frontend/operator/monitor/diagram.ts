/** Which boxes are drawn. A plan that is too large to read is folded: boxes of one shape become one stack. */
import type { Monitor, MonitoredArrow, MonitoredBox } from "../../../backend/protocol/monitor.ts";

const MOST_UNFOLDED = 40;
const MOST_DRAWN = 120;

export interface Stack {
  id: string;
  boxes: MonitoredBox[];
  /** All that its boxes serve. */
  queries: Set<string>;
}

export interface Diagram {
  stacks: Stack[];
  arrows: MonitoredArrow[];
  /** The queries that even folding left no room for. */
  leftOut: number;
}

/** Two boxes have one shape if they are of one kind, and their inputs have one shape. */
function shapesOf(boxes: MonitoredBox[], arrows: MonitoredArrow[]): (id: string) => string {
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const inputs = new Map(boxes.map(({ id }) => [id, [] as string[]]));
  for (const { from, to, input } of arrows) inputs.get(to)![input] = from;
  const [shapes, names] = [new Map<string, string>(), new Map<string, string>()];
  const shapeOf = (id: string): string => {
    if (!shapes.has(id)) {
      const { kind, label } = byId.get(id)!;
      const shape = JSON.stringify([kind, kind === "source" && label, inputs.get(id)!.map(shapeOf)]);
      if (!names.has(shape)) names.set(shape, id);
      shapes.set(id, names.get(shape)!);
    }
    return shapes.get(id)!;
  };
  return shapeOf;
}

/** Of the given queries, which are in the order of their claim to be shown. */
export function diagramOf(monitor: Monitor, queries: string[]): Diagram {
  const wanted = new Set(queries);
  const boxes = monitor.boxes.filter((box) => box.queries.some((id) => wanted.has(id)));
  const ids = new Set(boxes.map(({ id }) => id));
  const between = monitor.arrows.filter(({ from, to }) => ids.has(from) && ids.has(to));
  const stackOf = boxes.length > MOST_UNFOLDED && queries.length > 1 ? shapesOf(boxes, between) : (id: string) => id;

  const stacks = new Map<string, Stack>();
  for (const box of boxes) {
    const id = stackOf(box.id);
    if (!stacks.has(id)) stacks.set(id, { id, boxes: [], queries: new Set() });
    stacks.get(id)!.boxes.push(box);
    for (const query of box.queries) stacks.get(id)!.queries.add(query);
  }
  if (stacks.size > MOST_DRAWN && queries.length > 1) {
    const half = Math.floor(queries.length / 2);
    const fewer = diagramOf(monitor, queries.slice(0, half));
    return { ...fewer, leftOut: fewer.leftOut + queries.length - half };
  }
  const arrows = new Map<string, MonitoredArrow>();
  for (const arrow of between) {
    const [from, to] = [stackOf(arrow.from), stackOf(arrow.to)];
    const queued = arrow.queued + (arrows.get(`${from} ${to}`)?.queued ?? 0);
    arrows.set(`${from} ${to}`, { ...arrow, from, to, queued });
  }
  return { stacks: [...stacks.values()], arrows: [...arrows.values()], leftOut: 0 };
}
