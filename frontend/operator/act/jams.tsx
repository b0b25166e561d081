import type { WhatIf } from "../../../backend/protocol/what-if.ts";
import { useDesk } from "../desk.ts";
import { Empty, List, ListRow } from "../kit/index.ts";
import { seconds, UNNAMED } from "./wording.ts";

export function Jams({ jams }: Pick<WhatIf, "jams">) {
  const { network, focus, time } = useDesk();
  if (jams.length === 0) return <Empty title="No jam" />;
  return (
    <List label="Jams, by the time lost in each">
      {jams.map(({ name, segments, delayVehicleS, peakS, from, to }) => (
        <ListRow
          key={segments[0]}
          title={name || UNNAMED}
          detail={`${time.minute(Date.parse(from))} to ${time.minute(Date.parse(to))} · waits of up to ${seconds(peakS)}`}
          value={seconds(delayVehicleS)}
          onClick={() => network.indexesOf(segments).length > 0 && focus(network.boxOfIds(segments))}
        />
      ))}
    </List>
  );
}
