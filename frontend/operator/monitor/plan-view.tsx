import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { IconButton } from "../kit/index.ts";
import { figure } from "../wording.ts";
import type { Diagram, Stack } from "./diagram.ts";
import { perSecond } from "./measures.ts";

const BOX = { width: 140, height: 62 };
/** A plan is fitted to its frame as far as its text stays legible, and scrolls beyond that. */
const LEAST_FITTED = 0.7;

interface Props {
  diagram: Diagram;
  chosenBox?: string;
  /** Its boxes stand out. */
  chosenQuery?: string;
  nameOf: (query: string) => string;
  onChoose: (stack: Stack) => void;
}

function arrange({ stacks, arrows }: Diagram) {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 14, ranksep: 24, marginx: 12, marginy: 14 });
  for (const { id } of stacks) graph.setNode(id, { ...BOX });
  for (const { from, to } of arrows) graph.setEdge(from, to, {});
  layout(graph);
  return graph;
}

/** From the right side of one box to the left of the next, by way of the bends that keep it clear of others. */
function curve(from: NodeLabel, bends: Point[], to: NodeLabel): string {
  const [first, ...rest] = [
    { x: from.x! + BOX.width / 2, y: from.y! },
    ...bends.slice(2, -2),
    { x: to.x! - BOX.width / 2, y: to.y! },
  ];
  const steps = rest.map(({ x, y }, index) => {
    const last = rest[index - 1] ?? first;
    return `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2 - 4},${y} ${x},${y}`;
  });
  return `M${first.x},${first.y}${steps.join("")}`;
}

export function PlanView({ diagram, chosenBox, chosenQuery, nameOf, onChoose }: Props) {
  const { stacks, arrows } = diagram;
  // The figures change each second, and the shape seldom.
  const graph = useMemo(
    () => arrange(diagram),
    [[stacks.map(({ id }) => id), arrows.map(({ from, to }) => from + to)].join()],
  );
  const { width = 0, height = 0 } = graph.graph();
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState([width, height]);
  const [chosenZoom, setZoom] = useState<number>();
  useLayoutEffect(() => {
    const resizing = new ResizeObserver(([{ target }]) =>
      setRoom([(target as HTMLElement).offsetWidth, (target as HTMLElement).offsetHeight]),
    );
    resizing.observe(frame.current!);
    return () => resizing.disconnect();
  }, []);
  const zoom = chosenZoom ?? Math.max(LEAST_FITTED, Math.min(1, (room[0] - 1) / width, (room[1] - 1) / height));
  const isLit = ({ queries }: Stack) => chosenQuery !== undefined && queries.has(chosenQuery);
  const lit = new Set(stacks.filter(isLit).map(({ id }) => id));

  const boxOf = (stack: Stack) => {
    const { id, boxes, queries } = stack;
    const [{ kind, label }] = boxes;
    const { x = 0, y = 0 } = graph.node(id);
    const sum = (measure: "queued" | "rowsPerSecond") => boxes.reduce((total, box) => total + box[measure], 0);
    const [folded, shared, queued] = [boxes.length > 1, boxes.some((box) => box.queries.length > 1), sum("queued")];
    const rate = boxes.reduce((least, box) => Math.min(least, box.rate), 1);
    const words = kind !== "output" ? label : folded ? `${figure(queries.size)} queries` : nameOf([...queries][0]);
    const classes = { folded, shared, lit: lit.has(id), output: kind === "output", source: kind === "source" };
    return (
      <button
        key={id}
        type="button"
        class={["plan-box", ...Object.keys(classes).filter((name) => classes[name as keyof typeof classes])].join(" ")}
        style={{
          left: `${x - BOX.width / 2}px`,
          top: `${y - BOX.height / 2}px`,
          width: `${BOX.width}px`,
          height: `${BOX.height}px`,
        }}
        title={words}
        aria-pressed={
          !folded && (boxes[0].id === chosenBox || (kind === "output" && chosenBox === undefined && lit.has(id)))
        }
        onClick={() => onChoose(stack)}
      >
        <small>
          <span class="eyebrow">{kind}</span>{" "}
          {folded ? <em>× {figure(boxes.length)}</em> : shared && <em>shared by {figure(queries.size)}</em>}
        </small>{" "}
        <b>{words}</b>{" "}
        <small>
          <span>{perSecond(sum("rowsPerSecond"))}</span>{" "}
          {queued > 0 && <span class="tone-warning">{figure(queued)} wait</span>}{" "}
          {rate < 1 && <span class="tone-warning">{Math.round(rate * 100)} % read</span>}
        </small>
      </button>
    );
  };

  return (
    <div class="plan-view">
      <div ref={frame} class="plan-frame" role="group" aria-label="The merged plan">
        <div style={{ width: `${width * zoom}px`, height: `${height * zoom}px` }}>
          <div style={{ width: `${width}px`, height: `${height}px`, scale: String(zoom) }}>
            <svg width={width} height={height} aria-hidden="true">
              <marker
                id="plan-tip"
                viewBox="0 0 8 8"
                refX="8"
                refY="4"
                markerWidth="7"
                markerHeight="7"
                markerUnits="userSpaceOnUse"
              >
                <path d="M0 0 8 4 0 8z" />
              </marker>
              {arrows.map(({ from, to, queued, indexed }) => (
                <path
                  key={`${from} ${to}`}
                  class={`plan-arrow${queued > 0 ? " queued" : lit.has(from) && lit.has(to) ? " lit" : ""}${indexed ? " indexed" : ""}`}
                  d={curve(graph.node(from), graph.edge(from, to).points ?? [], graph.node(to))}
                />
              ))}
            </svg>
            {stacks.map(boxOf)}
          </div>
        </div>
      </div>
      <div class="plan-zoom">
        <IconButton icon="minus" label="Make the plan smaller" onClick={() => setZoom(Math.max(0.2, zoom / 1.25))} />
        <IconButton icon="plus" label="Make the plan larger" onClick={() => setZoom(Math.min(2, zoom * 1.25))} />
        <IconButton icon="expand" label="Fit the plan" onClick={() => setZoom(undefined)} />
      </div>
    </div>
  );
}
