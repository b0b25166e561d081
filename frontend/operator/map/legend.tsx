import { COUNT_BANDS, type Palette } from "../../map/palette.ts";

function rangeOf(band: number): string {
  const least = COUNT_BANDS[band];
  if (band === COUNT_BANDS.length - 1) return `${least}+`;
  const most = COUNT_BANDS[band + 1] - 1;
  return most === least ? `${least}` : `${least}–${most}`;
}

export function Legend({ palette }: { palette: Palette }) {
  return (
    <figure class="legend">
      <figcaption>Vehicles on a segment</figcaption>
      <ol>
        {palette.traffic.map((colour, band) => (
          <li key={band}>
            <i style={{ background: colour, height: `${3 + band}px` }} />
            {rangeOf(band)}
          </li>
        ))}
      </ol>
    </figure>
  );
}
