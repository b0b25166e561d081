import { setTimeout } from "node:timers/promises";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { at } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";
import { Checker } from "./checker.ts";
import { Follower } from "./follower.ts";
import { openRig } from "./rig.ts";

const DRIVERS = 6;
const ROUND_MS = 45_000;
const QUERY = { id: "cars", cql: "SELECT count(*) AS cars FROM occupancy WHERE road = 'High Street'" };

const pick = (random, items) => items[Math.floor(random() * items.length)];
const shuffled = (random, items) =>
  items
    .map((item) => [random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);

/** A driver books a new trip, and reports of it and of the one before: some reports twice, and in any order. */
async function drive({ town, rig, checker, onAnswer }, random, ids) {
  const place = (letters = "abcdefghijklm") => town.position(pick(random, letters));
  const send = async (path, body) => {
    const { status, body: trip } = await rig.insist("post", path, body);
    if (status >= 300) throw new Error(`${path} ${JSON.stringify(body)} was refused: ${trip.detail}`);
    checker.acknowledge(trip);
    onAnswer();
  };
  await send("/v1/trips", { id: ids[0], start: place("abej"), destination: place("cdim") });
  for (const id of ids) {
    const told = checker.of(id);
    const reports = [
      { kind: pick(random, ["off-route", "progress", "stopped"]), position: place() },
      { kind: "replan", destination: place() },
      { kind: "replan", destination: place() },
    ].map((report) => ({ ...report, seq: ++told.reports }));
    for (const report of shuffled(random, [...reports, pick(random, reports)]))
      await send(`/v1/trips/${id}/reports`, report);
    told.destination = reports[2].destination;
  }
}

/**
 * In each round drivers write, the clock moves, and one fault strikes in the midst of that. The seed fixes the requests,
 * the faults and the answer after which each strikes. Every fault comes once before any comes again.
 */
export async function runRounds({ rounds, seed, initdb, onRound = () => {} }) {
  const town = await drawTown();
  const rig = await openRig(town, initdb);
  const checker = new Checker(rig);
  const followers = [];
  const faults = {};
  try {
    await rig.insist("post", "/v1/queries", QUERY);
    for (const topic of [{ road: "High Street" }, { road: "Rua de Camões" }, { query: QUERY.id }])
      followers.push(new Follower(rig.url, topic));
    const random = seededRandom(seed);
    for (let round = 0, coming = []; round < rounds; round++) {
      if (coming.length === 0) coming = shuffled(random, Object.keys(rig.faults));
      const fault = coming.pop();
      let [answers, striking] = [1 + Math.floor(random() * 4 * DRIVERS), undefined];
      const strike = () => setTimeout(random() * 5).then(() => rig.faults[fault](random));
      const onAnswer = () => --answers === 0 && (striking = strike()).catch(() => {});
      const idsOf = (driver) => [round, round - 1].filter((one) => one >= 0).map((one) => `${one}-${driver}`);
      await Promise.all([
        ...Array.from({ length: DRIVERS }, (_, driver) =>
          drive({ town, rig, checker, onAnswer }, seededRandom(seed, round, driver), idsOf(driver)),
        ),
        rig.insist("put", "/v1/clock", { now: at("08:00") + (round + 1) * ROUND_MS }),
      ]);
      await striking;
      await rig.insist("get", "/readyz");

      followers.push(new Follower(rig.url, { trip: idsOf(0)[0] }));
      await checker.checkLog();
      for (const follower of followers.filter(({ closed }) => !closed)) await checker.checkFollower(follower);
      const done = followers.findLast(({ topic }) => topic.trip === `${round - 2}-0`);
      if (done) Object.assign(done, { closed: true }).close();
      faults[fault] = (faults[fault] ?? 0) + 1;
      onRound(round + 1, fault);
    }
    await checker.checkLog({ afresh: true });
    const resumes = followers.reduce((sum, { resumes }) => sum + resumes, 0);
    return { faults, acknowledged: checker.acknowledged, sentAgain: rig.unanswered, resumes };
  } finally {
    for (const follower of followers) follower.close();
    await rig.close();
  }
}
