/** What drivers leave with the server besides their trips. It is outside the log, since no plan follows from it. */
import { PrismaPg } from "@prisma/adapter-pg";
import type { LinkStore } from "../traffic/arrival-links.ts";
import type { DriverReport, ReportStore } from "../traffic/incidents/report-inbox.ts";
import type { Database } from "./database.ts";
import { PrismaClient } from "./generated/client.ts";
import { unavailable } from "./statements.ts";

function linkStore({ share }: PrismaClient): LinkStore {
  return {
    async add(data) {
      await share.create({ data }).catch(unavailable);
    },
    async find(digest) {
      const row = await share.findUnique({ where: { digest } }).catch(unavailable);
      return row ? { ...row, expiresAt: Number(row.expiresAt) } : undefined;
    },
    remove: async (digest) => (await share.deleteMany({ where: { digest } }).catch(unavailable)).count > 0,
    countOf: (tripId, time) => share.count({ where: { tripId, expiresAt: { gt: time } } }).catch(unavailable),
    async removeExpiredBy(time) {
      await share.deleteMany({ where: { expiresAt: { lte: time } } }).catch(unavailable);
    },
  };
}

function reportStore({ incidentReport }: PrismaClient): ReportStore {
  const read = ({ body }: { body: string }) => JSON.parse(body) as DriverReport;
  const decided = { status: { not: "pending" } };
  return {
    async save(report) {
      const row = { id: report.id, status: report.status, body: JSON.stringify(report) };
      await incidentReport.upsert({ where: { id: row.id }, create: row, update: row }).catch(unavailable);
    },
    async find(id) {
      const row = await incidentReport.findUnique({ where: { id } }).catch(unavailable);
      return row ? read(row) : undefined;
    },
    async list({ status, after = "0", limit }) {
      const where = { status: status && { in: status }, number: { gt: Math.min(Number(after), 2 ** 31 - 1) } };
      const rows = await incidentReport.findMany({ where, orderBy: { number: "asc" }, take: limit }).catch(unavailable);
      return { cursor: String(rows.at(-1)?.number ?? after), reports: rows.map(read) };
    },
    countPending: () => incidentReport.count({ where: { status: "pending" } }).catch(unavailable),
    async keepDecided(most) {
      const newestOver = await incidentReport
        .findFirst({ where: decided, orderBy: { number: "desc" }, skip: most, select: { number: true } })
        .catch(unavailable);
      if (!newestOver) return;
      await incidentReport.deleteMany({ where: { ...decided, number: { lte: newestOver.number } } }).catch(unavailable);
    },
  };
}

/** The database must have been migrated, as opening its `SqlStore` does. */
export function driverStoresOf({ pool }: Database): { links: LinkStore; reports: ReportStore } {
  const prisma = new PrismaClient({ adapter: new PrismaPg(pool) });
  return { links: linkStore(prisma), reports: reportStore(prisma) };
}
