import type { CorrectionList } from "../../../backend/protocol/corrections.ts";
import { withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { settingsOf, titleOf } from "../act/corrections/wording.ts";
import { useDesk } from "../desk.ts";
import { Icon, List, ListRow } from "../kit/index.ts";
import { changeAddress } from "../shell/address.ts";
import type { RoadTopic } from "./use-live-count.ts";

export const showCorrection = (id: string) =>
  changeAddress({ panel: "act", incident: undefined, "act-tab": "map", "act-correction": id });

export function RoadCorrections({ topic }: { topic: RoadTopic }) {
  const { network, operates } = useDesk();
  const path = withQuery("/v1/corrections", topic);
  const fetched = useAnswer<CorrectionList>(path);
  const corrections = fetched.path === path ? fetched.answer?.corrections : undefined;
  if (!corrections?.length) return null;
  return (
    <List label="Corrections to this road">
      {corrections.toReversed().map((correction) => (
        <ListRow
          key={correction.id}
          lead={<Icon name="edit" />}
          title={settingsOf(correction)}
          detail={
            correction.bannedTurn ? titleOf(correction, network) : (correction.description ?? "A correction to the map")
          }
          onClick={operates ? () => showCorrection(correction.id) : undefined}
        />
      ))}
    </List>
  );
}
