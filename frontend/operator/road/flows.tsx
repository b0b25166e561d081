import type { RoadFlows } from "../../../backend/protocol/insight.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { useDesk, useOverlay, useUrlState, type Overlay } from "../desk.ts";
import { Answered, Button, List, ListRow } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { MINUTE_MS, percent } from "../wording.ts";
import { TripsDuring } from "./trips-during.tsx";
import type { RoadTopic } from "./use-live-count.ts";

const AROUND_MS = 15 * MINUTE_MS;
const ROUND_MS = 5 * MINUTE_MS;
const MOST_ROADS = 5;
/** The least share of each width of line. */
const BANDS = [
  { share: 0.01, widthPx: 1.5 },
  { share: 0.05, widthPx: 3 },
  { share: 0.15, widthPx: 5 },
  { share: 0.4, widthPx: 8 },
];

type Side = RoadFlows["upstream"];

function linesOf({ segments }: Side, colour: string) {
  const bands = BANDS.map(({ share, widthPx }, band) => ({
    widthPx,
    within: segments.filter((one) => one.share >= share && one.share < (BANDS[band + 1]?.share ?? Infinity)),
  }));
  return {
    segments: bands.map(({ widthPx, within }) => ({
      colour,
      widthPx,
      ids: within.flatMap(({ id, geometry }) => (geometry ? [] : id)),
    })),
    lines: bands.flatMap(({ widthPx, within }) =>
      within.flatMap(({ geometry }) => (geometry ? { colour, widthPx, positions: geometry.coordinates } : [])),
    ),
  };
}

function overlayOf({ upstream, downstream }: RoadFlows, [from, to]: string[]): Overlay {
  const sides = [linesOf(upstream, from), linesOf(downstream, to)];
  return {
    dims: true,
    segments: sides.flatMap(({ segments }) => segments),
    lines: sides.flatMap(({ lines }) => lines),
    legend: {
      title: "Its traffic; wider is more",
      entries: [
        { colour: from, label: "Comes from" },
        { colour: to, label: "Goes to" },
      ],
    },
  };
}

function Roads({ title, none, side, colour }: { title: string; none: string; side: Side; colour: string }) {
  const { select } = useDesk();
  return (
    <div class="flow-side" style={{ "--side": colour }}>
      <h4 class="chart-title">{title}</h4>
      <List label={title}>
        {side.roads.slice(0, MOST_ROADS).map(({ name, share }) => (
          <ListRow
            key={name}
            title={roadLabel(name) || <span class="tone-neutral">{none}</span>}
            share={share}
            value={percent(share)}
            onClick={name ? () => select({ road: name }) : undefined}
          />
        ))}
      </List>
    </div>
  );
}

export function Flows({ topic }: { topic: RoadTopic }) {
  const { at, knownAt, palette, network, focus } = useDesk();
  const [drawn, setDrawn] = useUrlState("road-flows");
  const middle = Math.round(at / ROUND_MS) * ROUND_MS;
  const range = { from: middle - AROUND_MS, to: middle + AROUND_MS };
  const fetched = useFigures<RoadFlows>(
    "/v1/roads/flows",
    { ...topic, ...range, knownAt, leastShare: BANDS[0].share },
    { everyMs: 15_000 },
  );
  const { answer } = fetched;
  const [from, to] = palette.series;
  useOverlay(() => (drawn && answer ? overlayOf(answer, [from, to]) : undefined), [answer, drawn, palette]);
  const draw = ({ upstream, downstream }: RoadFlows) => {
    setDrawn("map");
    const main = [...upstream.segments, ...downstream.segments].filter(({ share }) => share >= BANDS[1].share);
    const segments = network.indexesOf(main.map(({ id }) => id));
    if (segments.length > 0) focus(network.boxOf(segments));
  };

  return (
    <Answered fetched={fetched} loading="Following its trips…">
      {(flows) => (
        <TripsDuring count={flows.trips} from={flows.from} to={flows.to} testId="flow-trips">
          <Button icon="layers" onClick={() => (drawn ? setDrawn(undefined) : draw(flows))}>
            {drawn ? "Hide from the map" : "Draw on the map"}
          </Button>
          <Roads title="Comes from" none="Start here, or unknown" side={flows.upstream} colour={from} />
          <Roads title="Goes to" none="End here, or unknown" side={flows.downstream} colour={to} />
        </TripsDuring>
      )}
    </Answered>
  );
}
