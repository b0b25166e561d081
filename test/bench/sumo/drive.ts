/** A run in which Forelane routes the drivers who declare. The others keep to their static routes, unseen. */
import { startServer } from "../../support/server.ts";
import { runsInto } from "./closure.ts";
import { readCounts } from "./counts.ts";
import { timeOf } from "./demand.ts";
import { Fleet } from "./fleet.ts";
import { forelaneClient } from "./forelane.ts";
import { Census } from "./road-counts.ts";
import { END_S, readOutcome, setupOf, SPAN_S, sumoArguments } from "./simulation.ts";
import { commands } from "./traci-wire.ts";
import { withSumo } from "./traci.ts";
import { TrafficOffice } from "./traffic-office.ts";

export const POLICIES = ["fastest", "cooperative"];
const STEP_S = 10;

async function drive(policy, { network, declaring, closure, noticeS, spanS }, forelane, sumo, afterStep) {
  const fleet = new Fleet(forelane, sumo, network);
  const census = noticeS > 0 ? new Census(SPAN_S) : undefined;
  const leavingFrom = (fromS) => declaring.filter(({ departS }) => departS >= fromS && departS < fromS + STEP_S);
  const headingForClosure = (nowS) => fleet.driving.filter(({ plan }) => runsInto(closure, plan, nowS)).length;
  const intoClosure = {};

  for (let nowS = -noticeS; nowS < END_S && (nowS <= spanS || fleet.driving.length > 0); nowS += STEP_S) {
    const nextS = nowS + STEP_S;
    const closing = nowS === closure?.startS;
    if (closing) {
      intoClosure.before = headingForClosure(nowS);
      await forelane.close(closure);
    }
    await fleet.book(leavingFrom(nowS + noticeS), policy);
    await fleet.depart(leavingFrom(nowS));
    await census?.take(nowS, fleet.driving, forelane.counts);

    const [arrived] = await Promise.all([nextS > 0 ? fleet.driveUntil(nextS) : [], forelane.setClock(nextS)]);
    await fleet.reportArrivals(arrived);
    await afterStep(nextS);
    await fleet.readRevisions();
    if (closing) intoClosure.after = headingForClosure(nextS);
    await fleet.keepToPlans(nextS);
  }
  await sumo([commands.stepTo(END_S)]);
  return { tally: fleet.tally, promisedS: fleet.promisedS, intoClosure, countSamples: census?.samples() };
}

export async function runPolicy(policy, scenario, { scratch, serveFlags }) {
  const { network, trips, others, noticeS, city } = scenario;
  const clock = new Date(timeOf(-noticeS)).toISOString();
  const server = await startServer(["--map", network.mapFile, "--clock", clock, ...serveFlags]);
  try {
    const forelane = forelaneClient(server, network);
    const office = city && new TrafficOffice(forelane, network, city);
    await office?.open();
    const record = await withSumo(sumoArguments(network, setupOf(scenario, others), scratch), (sumo) =>
      drive(policy, scenario, forelane, sumo, (nowS) => office?.keepUp(nowS, () => readCounts(scratch))),
    );
    return { ...(await readOutcome(trips, scratch)), ...record, flows: office?.figuresBy(await readCounts(scratch)) };
  } finally {
    await server.stop();
  }
}
