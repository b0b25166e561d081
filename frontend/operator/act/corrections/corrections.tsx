import { useState } from "preact/hooks";
import type { Correction, CorrectionList } from "../../../../backend/protocol/corrections.ts";
import { send } from "../../../api/requests.ts";
import { useAnswer } from "../../../api/use-answer.ts";
import { useDesk, useUrlState } from "../../desk.ts";
import {
  Answered,
  Arriving,
  Badge,
  Button,
  Card,
  Empty,
  Failed,
  GuardedButton,
  Icon,
  IconButton,
  List,
  ListRow,
  Notice,
  Row,
} from "../../kit/index.ts";
import { momentOf } from "../../local-time.ts";
import { counted } from "../../wording.ts";
import { useActOverlay } from "../use-act-overlay.ts";
import { useAction } from "../../use-action.ts";
import { CorrectionForm } from "./correction-form.tsx";
import { FITS, settingsOf, titleOf } from "./wording.ts";

/** In the address, in place of a correction's id, which cannot be a single dot. */
export const NEW_CORRECTION = ".";
/** A correction comes with its whole shape, so the list is not fetched with every change of the log. */
const EVERY_MS = 3000;

const FitBadge = ({ fit }: Pick<Correction, "fit">) =>
  fit === "exact" ? null : <Badge tone={FITS[fit].tone}>{FITS[fit].name}</Badge>;

function Details({
  correction,
  onEdited,
  onGone,
}: {
  correction: Correction;
  onEdited: () => void;
  onGone: () => void;
}) {
  const { network, focus, clock, time, toast } = useDesk();
  const { busy, failure, run } = useAction();
  const [editing, setEditing] = useState(false);
  const { id, fit, segments, description, knownAt, geometry } = correction;
  const title = titleOf(correction, network);
  const lost = geometry.coordinates.slice(segments.length);
  useActOverlay(
    () =>
      editing
        ? undefined
        : {
            segments: [{ ids: segments, widthPx: 7 }],
            lines: lost.map((positions) => ({ positions, colour: "danger", dashed: true })),
          },
    [editing, segments.join()],
  );
  const withdraw = async () => {
    await send("DELETE", `/v1/corrections/${encodeURIComponent(id)}`);
    toast(`${title}: the correction is withdrawn.`);
    onGone();
  };

  if (editing)
    return (
      <CorrectionForm
        correction={correction}
        onClose={() => {
          setEditing(false);
          onEdited();
        }}
      />
    );
  return (
    <Arriving>
      <div class="way-back">
        <Button kind="quiet" icon="back" onClick={onGone}>
          All corrections
        </Button>
      </div>
      <Card
        title={title}
        label="Correction"
        subtitle={`${counted(segments.length, "segment")} · since ${momentOf(knownAt, clock.now, time)}`}
        actions={<FitBadge fit={fit} />}
      >
        <p>
          <b>{settingsOf(correction)}</b>
        </p>
        {description && <p class="description">{description}</p>}
        {fit !== "exact" && <Notice tone={FITS[fit].tone}>{FITS[fit].meaning}</Notice>}
        {failure && <Failed failure={failure} />}
        <Row>
          <Button icon="edit" onClick={() => setEditing(true)}>
            Edit
          </Button>
          <GuardedButton
            label="Withdraw"
            sure="Yes, withdraw it"
            busy={Boolean(busy)}
            onClick={() => run("withdraw", withdraw)}
          />
          <IconButton
            icon="target"
            label="Show it on the map"
            onClick={() => focus(network.boxAround(geometry.coordinates.flat()))}
          />
        </Row>
      </Card>
    </Arriving>
  );
}

function Rows({ corrections, open }: { corrections: Correction[]; open: (id: string) => void }) {
  const { network, focus } = useDesk();
  const ids = corrections.flatMap(({ segments }) => segments);
  useActOverlay(
    () => ({
      segments: [{ ids, widthPx: 5 }],
      legend: { title: "The map", entries: [{ colour: "accent", label: "Corrected" }] },
    }),
    [ids.join()],
  );
  const isAmiss = ({ fit }: Correction) => Number(fit === "lost" || fit === "partial");
  return (
    <List label="Corrections to the map">
      {corrections
        .toReversed()
        .sort((a, b) => isAmiss(b) - isAmiss(a))
        .map((correction) => (
          <ListRow
            key={correction.id}
            lead={<Icon name={correction.bannedTurn ? "closure" : "road"} />}
            title={titleOf(correction, network)}
            detail={settingsOf(correction)}
            value={<FitBadge fit={correction.fit} />}
            onClick={() => {
              open(correction.id);
              focus(network.boxAround(correction.geometry.coordinates.flat()));
            }}
          />
        ))}
    </List>
  );
}

export function Corrections() {
  const [edits, setEdits] = useState(0);
  const [chosen, choose] = useUrlState("act-correction");
  const fetched = useAnswer<CorrectionList>("/v1/corrections", { everyMs: EVERY_MS, version: `${chosen} ${edits}` });
  const correction = fetched.answer?.corrections.find(({ id }) => id === chosen);
  if (chosen === NEW_CORRECTION) return <CorrectionForm onClose={() => choose(undefined)} />;
  if (correction)
    return (
      <Details
        key={chosen}
        correction={correction}
        onEdited={() => setEdits(edits + 1)}
        onGone={() => choose(undefined)}
      />
    );
  return (
    <Card>
      <Button kind="primary" icon="plus" onClick={() => choose(NEW_CORRECTION)}>
        New correction
      </Button>
      <Answered fetched={fetched}>
        {({ corrections }) =>
          corrections.length > 0 ? (
            <Rows corrections={corrections} open={choose} />
          ) : (
            <Empty icon="road" title="The map has no corrections">
              Set a road’s lanes, speed, capacity, green time or direction, or ban a turn. It holds until you withdraw
              it, on a newer map too.
            </Empty>
          )
        }
      </Answered>
    </Card>
  );
}
