import { useState } from "preact/hooks";
import type { Datasets } from "../../../backend/protocol/imports.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk } from "../desk.ts";
import { Icon, Popover, Switch } from "../kit/index.ts";
import { useShortcuts } from "../shell/use-shortcuts.ts";
import { MINUTE_MS } from "../wording.ts";
import { TimeForm } from "./time-form.tsx";

const MODES = { happened: "Happened", believed: "Believed", difference: "Difference" };
type Mode = keyof typeof MODES;

/** How long before the chosen time a belief is taken from, until the user says otherwise. */
const USUAL_LEAD_MS = 15 * MINUTE_MS;
/** An import does not move the log. */
const DATASETS_EVERY_MS = 30_000;

/** Which source is shown: the log as it is or as it was, or a data set. */
export function ReplayControls({ writes }: { writes: number }) {
  const { at, setAt, clock, time, knownAt, difference, setReplay, dataset, setDataset } = useDesk();
  const [asking, setAsking] = useState(false);
  const datasets =
    useAnswer<Datasets>("/v1/datasets", { everyMs: DATASETS_EVERY_MS, version: writes }).answer?.datasets ?? [];
  const mode: Mode = knownAt === undefined ? "happened" : difference ? "difference" : "believed";
  const setMode = (chosen: Mode) => {
    const usual = Math.floor((Math.min(at, clock.now) - USUAL_LEAD_MS) / MINUTE_MS) * MINUTE_MS;
    setReplay(chosen === "happened" ? undefined : (knownAt ?? usual), chosen === "difference");
  };
  const open = (id: string) => {
    const chosen = datasets.find((listed) => listed.id === id);
    setDataset(chosen?.id);
    setAt(chosen && Date.parse(chosen.from));
  };
  useShortcuts({
    r: () => setMode(({ happened: "believed", believed: "difference", difference: "happened" } as const)[mode]),
  });

  return (
    <div class="replay">
      {(datasets.length > 0 || dataset !== undefined) && (
        <select aria-label="Source" value={dataset ?? ""} onChange={({ currentTarget }) => open(currentTarget.value)}>
          <option value="">Booked trips</option>
          {[...new Set([...datasets.map(({ id }) => id), ...(dataset === undefined ? [] : [dataset])])].map((id) => (
            <option key={id} value={id}>
              {id}
            </option>
          ))}
        </select>
      )}
      {dataset === undefined && <Switch label="Replay mode" options={MODES} value={mode} onChange={setMode} />}
      {knownAt !== undefined && (
        <Popover
          label="The moment of belief"
          towards="up-left"
          worded
          open={asking}
          onToggle={setAsking}
          face={
            <>
              <Icon name="history" />
              as of {time.minute(knownAt)}
            </>
          }
        >
          <TimeForm
            label="Show what was believed at"
            action="Show"
            value={knownAt}
            latest={clock.now}
            onChoose={(chosen) => {
              setReplay(chosen, difference);
              setAsking(false);
            }}
          />
        </Popover>
      )}
    </div>
  );
}
