import { useEffect } from "preact/hooks";
import type { WhatIf } from "../../../backend/protocol/what-if.ts";
import { useDesk } from "../desk.ts";
import { Empty, List, ListRow } from "../kit/index.ts";
import { roadTitle, seconds } from "../wording.ts";
import { drawnAs } from "./trial-overlay.ts";
import { useActOverlay } from "./use-act-overlay.ts";

/** Lists them, and draws them on the map under a legend with the `title`. */
export function Jams({ jams, title }: Pick<WhatIf, "jams"> & { title: string }) {
  const { network, focus, time } = useDesk();
  const ids = jams.flatMap(({ segments }) => segments.map((id) => drawnAs(id, network)));
  useActOverlay(
    () => ({
      dims: true,
      segments: [{ ids, colour: "danger", widthPx: 5 }],
      legend: { title, entries: [{ colour: "danger", label: "Jam" }] },
    }),
    [jams],
  );
  // The view then stays, so that one what-if's jams can be set against another's.
  useEffect(() => void (network.indexesOf(ids).length > 0 && focus(network.boxOfIds(ids))), []);
  if (jams.length === 0) return <Empty title="No jam" />;
  return (
    <List label="Jams, by the time lost in each">
      {jams.map(({ name, segments, delayVehicleS, peakS, from, to }) => (
        <ListRow
          key={segments[0]}
          title={roadTitle(name)}
          detail={`${time.minute(Date.parse(from))} to ${time.minute(Date.parse(to))} · waits of up to ${seconds(peakS)}`}
          value={seconds(delayVehicleS)}
          onClick={() => network.indexesOf(segments).length > 0 && focus(network.boxOfIds(segments))}
        />
      ))}
    </List>
  );
}
