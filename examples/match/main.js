// A city operator's match day, from the first what-if to the next day's report. docs/operator.md tells the same story.
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { Forelane, ForelaneError } from "forelane/client";
import { readOptions } from "./options.js";
import { Report } from "./report.js";
import { startServer } from "./server.js";
import {
  applyRemedy,
  checkUnused,
  compareRemedies,
  EVENT,
  findJams,
  findStadium,
  setAlert,
  spellOf,
  TIMES,
} from "./steps.js";

async function play(server, options) {
  const forelane = new Forelane(server.url);
  await checkUnused(forelane);
  const map = await forelane.request("GET", "/v1/map");
  const report = new Report(map.timeZone);
  const stadium = await findStadium(forelane, options.stadium);
  const match = { ...options, stadium };
  const page = (view) => {
    const [lon, lat] = stadium.position;
    return `${server.url}/?${new URLSearchParams({ map: `14/${lat}/${lon}`, ...view })}`;
  };
  report.match(match, map.name);

  const problem = await findJams(forelane, match);
  report.jams(problem.result);

  const { comparison, best } = await compareRemedies(forelane, match, problem);
  report.remedies(comparison, best);

  await applyRemedy(forelane, best);
  const alert = await setAlert(forelane, best);
  report.alert(alert, await spellOf(forelane, alert));
  if (options.keepOpen === "before") {
    report.invitation(page({ panel: "alerts", span: "6h" }), `rehearse ${EVENT} --url ${server.url}`);
    return;
  }

  report.evening();
  await server.rehearse(EVENT, options.seed);
  await forelane.setClock(TIMES.nextDay);
  const question = { crowd: EVENT, knownAt: TIMES.briefing };
  report.outcome(await forelane.forecast.outcome(question), alert, await spellOf(forelane, alert));
  if (options.csv) {
    await writeFile(options.csv, (await forelane.forecast.exportOutcome(question)).body);
    report.saved(options.csv);
  }
  if (options.keepOpen)
    report.invitation(page({ panel: "outcome", "outcome-event": EVENT, "outcome-known": TIMES.briefing }));
}

const options = readOptions();
const stopAsked = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
const server = startServer(options, TIMES.planning);
try {
  const played = server.ready.then((running) => play(running, options));
  await Promise.race([stopAsked, options.keepOpen ? played.then(() => server.exited) : played]);
} catch (error) {
  console.error(error instanceof ForelaneError ? error.problem?.detail : error.message);
  process.exitCode = 1;
} finally {
  await server.stop();
}
