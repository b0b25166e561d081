import type { Measure } from "../../../backend/protocol/view.ts";
import { colourOf } from "../../map/palette.ts";
import type { Scale } from "../../map/scales.ts";
import { toldCount } from "../access/small-counts.tsx";
import { useDesk, type Overlay } from "../desk.ts";
import { Switch } from "../kit/index.ts";
import { figure } from "../wording.ts";

export const MEASURES: Record<Measure, string> = { count: "Count", load: "Load", delay: "Delay" };

interface Props {
  scale: Scale;
  measure: Measure;
  onMeasure: (measure: Measure) => void;
  overlays: Overlay[];
  /** On the whole map. */
  vehicles?: number;
  believed?: number;
  /** One vehicle in so many is drawn, or 0 if none is. */
  oneIn: number;
  tracked: number;
}

export function Legend({ scale, measure, onMeasure, overlays, vehicles, believed, oneIn, tracked }: Props) {
  const {
    palette,
    difference,
    session: { leastCount = 1 },
  } = useDesk();
  const other = overlays.findLast((overlay) => overlay.scale)?.scale;
  return (
    <div class="legends">
      {overlays.map(
        ({ legend }) =>
          legend && (
            <figure key={legend.title} class="legend">
              <figcaption>{legend.title}</figcaption>
              <ul class="keys">
                {legend.entries.map(({ colour, label }) => (
                  <li key={label}>
                    <i style={{ background: colourOf(palette, colour) }} />
                    {label}
                  </li>
                ))}
              </ul>
            </figure>
          ),
      )}
      <div class="legend">
        {!difference && !other && (
          <Switch label="Colour the roads by" options={MEASURES} value={measure} onChange={onMeasure} />
        )}
        <figure>
          <figcaption>{(other ?? scale).title}</figcaption>
          <ol class="bands">
            {(other ?? scale).bands.map(({ label, colour, weight }) => (
              <li key={label}>
                <i style={{ color: colour, "--weight": weight }} />
                {label}
              </li>
            ))}
          </ol>
        </figure>
        {other && (
          <ul class="keys dotted">
            {other.dotted.map(({ colour, label }) => (
              <li key={label}>
                <i style={{ color: colourOf(palette, colour) }} />
                {label}
              </li>
            ))}
          </ul>
        )}
        {vehicles !== undefined && !other && (
          <p>
            <span>
              <b data-testid="map-vehicles">{toldCount(vehicles, leastCount)}</b> on the road
              {believed !== undefined && (
                <>
                  , <b data-testid="map-believed">{figure(believed)}</b> believed
                </>
              )}
            </span>
            {leastCount > 1 && <span>Hidden where under {leastCount}</span>}
            {oneIn > 1 && (
              <span>
                <i class="dot" /> 1 in {oneIn} drawn
              </span>
            )}
            {tracked > 0 && (
              <span>
                <i class="dot tracked" /> {figure(tracked)} tracked
              </span>
            )}
          </p>
        )}
      </div>
    </div>
  );
}
