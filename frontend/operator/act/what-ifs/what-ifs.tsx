import { useState } from "preact/hooks";
import type { SavedWhatIf, WhatIfList } from "../../../../backend/protocol/saved-what-ifs.ts";
import { useAnswer } from "../../../api/use-answer.ts";
import { useDesk, useUrlState } from "../../desk.ts";
import { Answered, Button, Card, Empty, List, ListRow } from "../../kit/index.ts";
import { momentOf } from "../../local-time.ts";
import { seconds, signed } from "../../wording.ts";
import { SavedCard } from "./saved-card.tsx";
import { LETTERS, SideBySide } from "./side-by-side.tsx";
import { WhatIfForm } from "./what-if-form.tsx";

const EVERY_MS = 5000;
/** Parts the ids in the address. No id has it. */
const BETWEEN = "\n";

function Listing({ onNew, open }: { onNew: () => void; open: (...ids: string[]) => void }) {
  const { clock, time } = useDesk();
  const fetched = useAnswer<WhatIfList>("/v1/what-ifs", { everyMs: EVERY_MS });
  const [ticked, setTicked] = useState<string[]>([]);
  const tick = (id: string) =>
    setTicked(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);

  return (
    <Card>
      <Button kind="primary" icon="plus" onClick={onNew}>
        New what-if
      </Button>
      <Answered fetched={fetched}>
        {({ whatIfs }) =>
          whatIfs.length === 0 ? (
            <Empty icon="flask" title="No what-if is saved">
              Put events, closures and corrections together, find the jams, and compare remedies side by side.
            </Empty>
          ) : (
            <>
              <List label="Saved what-ifs">
                {whatIfs.map(({ id, name, at, totals: { delayVehicleS: lost } }) => (
                  <ListRow
                    key={id}
                    title={name}
                    detail={`${signed(lost.after - lost.before, seconds)} lost · run at ${momentOf(at, clock.now, time)}`}
                    onClick={() => open(id)}
                    actions={
                      <label class="check tick">
                        <input
                          type="checkbox"
                          aria-label={`Compare ${name}`}
                          checked={ticked.includes(id)}
                          disabled={ticked.length === LETTERS.length && !ticked.includes(id)}
                          onChange={() => tick(id)}
                        />
                      </label>
                    }
                  />
                ))}
              </List>
              <Button icon="chart" disabled={ticked.length < 2} onClick={() => open(...ticked)}>
                {ticked.length < 2 ? "Tick two or more to compare" : `Compare ${ticked.length}`}
              </Button>
            </>
          )
        }
      </Answered>
    </Card>
  );
}

export function WhatIfs() {
  const [shown, show] = useUrlState("act-what-if");
  const [drafting, setDrafting] = useState<{ model?: SavedWhatIf }>();
  const open = (...ids: string[]) => {
    setDrafting(undefined);
    show(ids.join(BETWEEN) || undefined);
  };
  if (drafting) return <WhatIfForm {...drafting} onSaved={open} onClose={() => setDrafting(undefined)} />;
  if (!shown) return <Listing onNew={() => setDrafting({})} open={open} />;
  const ids = shown.split(BETWEEN).slice(0, LETTERS.length);
  return (
    <div key={shown}>
      <div class="way-back">
        <Button kind="quiet" icon="back" onClick={() => open()}>
          All what-ifs
        </Button>
      </div>
      {ids.length > 1 ? (
        <SideBySide {...{ ids, open }} />
      ) : (
        <SavedCard id={shown} onVary={(model) => setDrafting({ model })} onGone={() => open()} />
      )}
    </div>
  );
}
