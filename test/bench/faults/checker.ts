import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

const REPORTED = ["replan", "off-route", "progress", "stopped"];
const CATCH_UP_MS = 90_000;

const essenceOf = ({ reason, knownAt, departAt, arriveAt, destination, distanceM }) =>
  JSON.stringify([reason, knownAt, departAt, arriveAt, destination, distanceM]);

/** How counts change from a time on. Two lists of rows say the same exactly if these are equal, however they are cut. */
function stepsOf(rows, since) {
  const steps = new Map();
  const add = (key, by) => (steps.get(key) === -by ? steps.delete(key) : steps.set(key, (steps.get(key) ?? 0) + by));
  for (const { start, end, label, count } of rows.filter(({ start, end }) => end > Math.max(start, since))) {
    add(`${Math.max(start, since)} ${label}`, count);
    add(`${end} ${label}`, -count);
  }
  return steps;
}

/** Holds what clients were told against what the log has. It throws at the first difference. */
export class Checker {
  /** By trip: the revisions that answers showed, the reports that were made, and the last destination that was taken. */
  #told = new Map();
  /** By trip, in order. */
  #stored = new Map();
  #cursor;
  #rig;

  constructor(rig) {
    this.#rig = rig;
  }

  get acknowledged() {
    return [...this.#told.values()].reduce((sum, { revisions }) => sum + revisions.size, 0);
  }

  of(id) {
    return this.#told.get(id) ?? this.#told.set(id, { revisions: new Map(), reports: 0 }).get(id);
  }

  acknowledge(trip) {
    const { revisions } = this.of(trip.id);
    if ((revisions.get(trip.revision) ?? essenceOf(trip)) !== essenceOf(trip))
      throw new Error(`Lost: two different revisions ${trip.revision} of ${trip.id} were acknowledged`);
    revisions.set(trip.revision, essenceOf(trip));
  }

  /** Reads on in the log, or all of it again. */
  async checkLog({ afresh = false } = {}) {
    if (afresh) [this.#cursor, this.#stored] = [undefined, new Map()];
    for (let more = true; more;) {
      const after = this.#cursor ? `&after=${this.#cursor}` : "";
      const { body } = await this.#rig.insist("get", `/v1/revisions?detail=full&limit=200${after}`);
      if (!body.trips) throw new Error(`Lost: the log no longer has the cursor ${this.#cursor}: ${body.detail}`);
      for (const trip of body.trips) this.#stored.set(trip.id, [...(this.#stored.get(trip.id) ?? []), trip]);
      [this.#cursor, more] = [body.cursor, body.trips.length > 0];
    }
    for (const [id, { revisions, reports, destination }] of this.#told) {
      const stored = this.#stored.get(id) ?? [];
      for (const [revision, essence] of revisions) {
        if (!stored[revision - 1] || essenceOf(stored[revision - 1]) !== essence)
          throw new Error(`Lost: revision ${revision} of ${id} was acknowledged, and is not in the log`);
      }
      if (stored.some(({ revision }, index) => revision !== index + 1))
        throw new Error(`The revisions of ${id} have a gap or a repeat`);
      if (stored.filter(({ reason }) => REPORTED.includes(reason)).length > reports)
        throw new Error(`A report of ${id} took effect twice`);
      if (destination && !isDeepStrictEqual(stored.at(-1).destination, destination))
        throw new Error(`An overtaken report of ${id} undid a later one`);
    }
  }

  /** What it should hold is counted here from the stored plans, with none of the server's code for counting. */
  async checkFollower(follower) {
    const { trip, road = trip ? undefined : "High Street" } = follower.topic;
    const expected = (trip ? [this.#stored.get(trip)] : [...this.#stored.values()])
      .flatMap((revisions) => revisions.at(-1).segments)
      .filter(({ name }) => trip || name === road)
      .map(({ id, enterAt, exitAt }) => {
        return { start: Date.parse(enterAt), end: Date.parse(exitAt), label: trip ? id : "", count: 1 };
      });
    const isRight = ({ table, since }) => {
      const rows = table.rows.map(({ start, end, payload: { segment = "", count = 1, cars = count } }) => {
        return { start, end, label: segment, count: cars };
      });
      return since !== undefined && isDeepStrictEqual(stepsOf(rows, since), stepsOf(expected, since));
    };
    for (const until = Date.now() + CATCH_UP_MS; follower.complaint || !isRight(follower); await setTimeout(100)) {
      const fault = follower.complaint ?? (Date.now() > until && "holds other rows than the log");
      if (fault) throw new Error(`Wrong: the subscriber to ${JSON.stringify(follower.topic)}: ${fault}`);
      // Queries are suspended when their thread fails twice running, and are then the operator's to resume.
      const path = `/v1/queries/${follower.topic.query}`;
      if (follower.topic.query && (await this.#rig.insist("get", path)).body.status === "suspended")
        await this.#rig.insist("post", `${path}/resume`);
    }
  }
}
