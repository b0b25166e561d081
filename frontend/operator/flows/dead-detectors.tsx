import type { Detectors } from "../../../backend/protocol/detectors.ts";
import { Tally } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";

/** On the rail, so that a detector's death is noticed while the panel is closed. */
export function DeadDetectors() {
  const { answer } = useFigures<Detectors>("/v1/detectors", { status: "dead" }, { everyMs: 20_000 });
  return <Tally count={answer?.detectors.length ?? 0} />;
}
