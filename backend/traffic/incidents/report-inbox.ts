import { MAX_SNAP_M, offMap, snapAll } from "../../../routing/search/snap.ts";
import type {
  Confirmation,
  IncidentReportRequest,
  IncidentReportsQuery,
  IncidentReportStatus,
} from "../../protocol/incident-reports.ts";
import { Problem } from "../../protocol/problem.ts";
import { writeTime } from "../../protocol/values.ts";
import { digestOf } from "../../trips/declare.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { Traffic } from "../traffic.ts";
import { Turns } from "../turns.ts";
import { requestFor } from "./reported.ts";

export const MOST_PENDING = 1000;
/** So that one driver cannot fill the inbox. */
export const MOST_PENDING_OF_DRIVER = 20;
const DECIDED_KEPT = 10_000;

export interface DriverReport extends IncidentReportRequest {
  id: string;
  status: IncidentReportStatus;
  at: number;
  receivedAt: number;
  decidedAt?: number;
  road?: string;
  incident?: string;
  /** Digests of the requests that made and confirmed it, to tell a retry from a clash. */
  declaration: string;
  confirmation?: string;
}

export interface ReportStore {
  /** Adds the report, or replaces the one with its id. */
  save(report: DriverReport): Promise<void>;
  find(id: string): Promise<DriverReport | undefined>;
  /** Oldest first. */
  list(query: IncidentReportsQuery): Promise<{ cursor: string; reports: DriverReport[] }>;
  countPending(): Promise<number>;
  /** Drops the oldest of those that are decided. */
  keepDecided(most: number): Promise<void>;
}

/**
 * What drivers say is on the road. None of it is in the log or changes a route until the operator confirms it. Commands
 * take turns, so that what one has read of a report is still true when it writes. In a cluster they are the holder's.
 */
export class ReportInbox {
  /** `created` is false when the same report had come before. */
  readonly receive: (
    request: IncidentReportRequest,
    driver?: string,
  ) => Promise<{ report: DriverReport; created: boolean }>;
  readonly confirm: (id: string, overrides: Confirmation) => Promise<DriverReport>;
  readonly dismiss: (id: string) => Promise<DriverReport>;
  readonly #store: ReportStore;
  readonly #traffic: Traffic;
  readonly #turns = new Turns();
  /** Who sent each pending report, if a driver did. It is not stored, so a restart gives each a fresh share. */
  readonly #drivers = new Map<string, string>();

  constructor(store: ReportStore, traffic: Traffic) {
    this.#store = store;
    this.#traffic = traffic;
    const { duty } = traffic;
    this.receive = duty.atHolder("receive-report", this.#receive.bind(this));
    this.confirm = duty.atHolder("confirm-report", this.#confirm.bind(this));
    this.dismiss = duty.atHolder("dismiss-report", this.#dismiss.bind(this));
    duty.watch(() => this.#drivers.clear());
  }

  #receive(request: IncidentReportRequest, driver?: string): Promise<{ report: DriverReport; created: boolean }> {
    return this.#turns.take(async () => {
      const { now } = this.#traffic.dispatcher;
      const { id = digestOf([now, request]), at = now } = request;
      const declaration = digestOf(request);
      const existing = await this.#store.find(id);
      if (existing?.declaration === declaration) return { report: existing, created: false };
      if (existing) throw new Problem("id-conflict", `id: report "${id}" was made with another body`);
      if (at > now + MINUTE_MS) {
        throw new Problem("in-the-future", `at: is over a minute ahead of the server's time, ${writeTime(now)}`);
      }
      if ([...this.#drivers.values()].filter((other) => other === driver).length >= MOST_PENDING_OF_DRIVER) {
        const detail = `key: ${MOST_PENDING_OF_DRIVER} of this driver's reports are waiting for the operator`;
        throw new Problem("too-many", detail, { retryAfterS: 60 });
      }
      const road = this.#roadAt(request);
      if ((await this.#store.countPending()) >= MOST_PENDING) {
        throw new Problem("too-many", `${MOST_PENDING} reports are waiting for the operator; try again later`, {
          retryAfterS: 60,
        });
      }
      const report: DriverReport = { ...request, id, status: "pending", at, receivedAt: now, road, declaration };
      await this.#store.save(report);
      if (driver !== undefined) this.#drivers.set(id, driver);
      return { report, created: true };
    });
  }

  async find(id: string): Promise<DriverReport> {
    const report = await this.#store.find(id);
    if (!report) throw new Problem("not-found", `id: there is no incident report "${id}"`);
    return report;
  }

  list(query: IncidentReportsQuery): Promise<{ cursor: string; reports: DriverReport[] }> {
    return this.#store.list(query);
  }

  #confirm(id: string, overrides: Confirmation): Promise<DriverReport> {
    return this.#turns.take(async () => {
      const report = await this.find(id);
      const confirmation = digestOf(overrides);
      if (report.confirmation === confirmation) return report;
      checkPending(report);
      const { incidents, journal, dispatcher } = this.#traffic;
      // The incident may be there already, if the server stopped between the two writes.
      const incident = `report-${digestOf([id, report.receivedAt])}`;
      const request = requestFor(report, overrides, dispatcher.now);
      if (await incidents.find(incident, journal.live.mark.position)) await incidents.edit(incident, request);
      else await incidents.open({ ...request, id: incident });
      return this.#decide({ ...report, status: "confirmed", incident, confirmation });
    });
  }

  #dismiss(id: string): Promise<DriverReport> {
    return this.#turns.take(async () => {
      const report = await this.find(id);
      if (report.status === "dismissed") return report;
      checkPending(report);
      return this.#decide({ ...report, status: "dismissed" });
    });
  }

  async #decide(report: DriverReport): Promise<DriverReport> {
    const decided = { ...report, decidedAt: this.#traffic.dispatcher.now };
    await this.#store.keepDecided(DECIDED_KEPT - 1);
    await this.#store.save(decided);
    this.#drivers.delete(report.id);
    return decided;
  }

  #roadAt({ position, heading }: IncidentReportRequest): string | undefined {
    const { roads } = this.#traffic.atlas;
    const nearest = snapAll(roads, position, heading, () => true).at(0);
    if (nearest && nearest.distanceM <= MAX_SNAP_M) return roads.nameOf(nearest.segment) || undefined;
    throw new Problem("off-map", `position: ${offMap(roads, position, 0).message}`);
  }
}

function checkPending({ id, status, incident }: DriverReport): void {
  if (status === "pending") return;
  const remedy = incident ? `; change or end its incident at /v1/incidents/${incident}` : "";
  throw new Problem("already-decided", `id: report "${id}" was already ${status}${remedy}`);
}
