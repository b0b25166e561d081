import { CROWD_PREFIX, tripOfCrowd } from "../protocol/crowd-prefix.ts";
import { BookedCrowd, BookedCrowds, CrowdQuery, CrowdRequest } from "../protocol/crowds.ts";
import type { FileImportSummary } from "../protocol/imports.ts";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { tripsOf } from "../traffic/what-if/crowds.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";

function viewOf<Summary extends FileImportSummary>({ id, kind, format, dryRun, fixes, warnings, ...rest }: Summary) {
  return { id: id.slice(CROWD_PREFIX.length), ...rest };
}

/** An event's demand is booked as an import is, and so is stored, repeated and undone in the same way. */
export function crowdEndpoints({ atlas, dispatcher, journal }: Traffic, imports: ImportDesk): Endpoint[] {
  const [all, one] = ["/v1/crowds", "/v1/crowds/:id"];
  const listed = async () =>
    (await imports.summaries()).filter(({ id, kind }) => kind === "trips" && id.startsWith(CROWD_PREFIX));
  async function nameOf(id: string): Promise<string> {
    if ((await listed()).some((summary) => summary.id === CROWD_PREFIX + id)) return CROWD_PREFIX + id;
    throw new Problem("not-found", `id: there is no crowd "${id}"`);
  }

  return [
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Book the trips of an event, the same that a what-if makes of it",
        query: CrowdQuery,
        body: CrowdRequest,
        answer: BookedCrowd,
        creates: true,
      },
      async ({ query, body: { id, ...crowd } }) => {
        const { cti } = journal.live.mark;
        if (crowd.start !== undefined && crowd.start < cti)
          throw new Problem("in-the-past", `start: is before ${writeTime(cti)}, up to which all is final`);
        const trips = tripsOf(crowd, "", atlas.roads, dispatcher.now).map((intent, index) => ({
          row: index + 1,
          intent: { ...intent, id: tripOfCrowd(id, index + 1) },
        }));
        const contents = { kind: "trips" as const, format: "json" as const, warnings: [], rejections: [], trips };
        const { summary, created } = await imports.submit(CROWD_PREFIX + id, contents, {
          dryRun: false,
          wait: query.wait,
        });
        if (summary.error) throw new Problem("unavailable", `the crowd "${id}" was not wholly booked; send it again`);
        const answer = viewOf(await imports.find(summary.id));
        return created ? new Created(`${all}/${encodeURIComponent(id)}`, answer) : answer;
      },
    ),
    endpoint({ method: "get", path: all, summary: "List booked crowds", answer: BookedCrowds }, async () => ({
      crowds: (await listed()).map(viewOf),
    })),
    endpoint({ method: "get", path: one, summary: "How a crowd's booking went", answer: BookedCrowd }, async ({ id }) =>
      viewOf(await imports.find(await nameOf(id))),
    ),
    endpoint(
      { method: "delete", path: one, summary: "Cancel a crowd's trips that are not over", answer: BookedCrowd },
      async ({ id }) => viewOf(await imports.undo(await nameOf(id))),
    ),
  ];
}
