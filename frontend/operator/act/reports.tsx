import type { IncidentKind, IncidentReport, IncidentReportPage } from "../../../backend/protocol/incident-reports.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { post } from "../../api/requests.ts";
import { useAnswer, type Fetched } from "../../api/use-answer.ts";
import { useDesk } from "../desk.ts";
import { Answered, Button, Card, Empty, Failed, IconButton, Row } from "../kit/index.ts";
import { momentOf } from "../local-time.ts";
import { bound } from "../wording.ts";
import { useActOverlay } from "./use-act-overlay.ts";
import { useAction } from "../use-action.ts";

const KINDS: Record<IncidentKind, string> = {
  closed: "Road closed",
  accident: "Accident",
  roadworks: "Roadworks",
  hazard: "Hazard",
  jam: "Jam",
};

/** Reports are not in the log, so its version alone would not bring a new one. */
export function usePendingReports(): Fetched<IncidentReportPage> {
  return useAnswer("/v1/incident-reports?status=pending", { version: useDesk().version, everyMs: 3000 });
}

function Report({ report, number }: { report: IncidentReport; number: number }) {
  const { network, focus, select, toast, clock, time } = useDesk();
  const { busy, failure, run } = useAction();
  const { id, kind, road, heading, at, note, position } = report;
  const show = () => focus(network.boxAround([position]));
  const decide = (decision: "confirm" | "dismiss") =>
    run(decision, async () => {
      const { incident } = await post<IncidentReport>(`/v1/incident-reports/${encodeURIComponent(id)}/${decision}`, {});
      toast(incident ? "The report is now an incident." : "The report is dismissed.");
      if (!incident) return;
      select({ incident });
      show();
    });

  return (
    <Card
      title={`${number}. ${KINDS[kind]}${road ? ` on ${roadLabel(road)}` : ""}`}
      subtitle={`Seen at ${momentOf(at, clock.now, time)}${heading === undefined ? "" : `, ${bound(heading)}`}`}
      actions={<IconButton icon="target" label={`Show report ${number} on the map`} onClick={show} />}
    >
      {note && <p class="description">{note}</p>}
      {failure && <Failed failure={failure} />}
      <Row>
        <Button
          kind="primary"
          icon="check"
          busy={busy === "confirm"}
          disabled={Boolean(busy)}
          onClick={() => decide("confirm")}
        >
          Confirm
        </Button>
        <Button busy={busy === "dismiss"} disabled={Boolean(busy)} onClick={() => decide("dismiss")}>
          Dismiss
        </Button>
      </Row>
    </Card>
  );
}

export function Reports({ pending }: { pending: Fetched<IncidentReportPage> }) {
  const waiting = pending.answer?.reports ?? [];
  useActOverlay(
    () => ({
      markers: waiting.map(({ position, kind }, index) => ({
        position,
        text: String(index + 1),
        title: KINDS[kind],
        colour: "warning",
      })),
    }),
    [waiting.map(({ id }) => id).join()],
  );
  return (
    <Answered fetched={pending}>
      {({ reports }) =>
        reports.length > 0 ? (
          reports.map((report, index) => <Report key={report.id} report={report} number={index + 1} />)
        ) : (
          <Empty icon="check" title="No report is waiting">
            When a driver reports an accident, a closure or a hazard, it waits here until you confirm or dismiss it.
          </Empty>
        )
      }
    </Answered>
  );
}
