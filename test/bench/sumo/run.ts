/** Trip times in the SUMO traffic simulator, under its own kinds of routing and under Forelane's. See docs/reference/simulation.md. */
import { UsageError } from "../../../backend/cli/flags.ts";
import { scratchFolder } from "../../support/folders.ts";
import { cityOf, ERRORS, peaked, QUARTER_S, QUARTERS } from "./city-data.ts";
import { chooseClosure } from "./closure.ts";
import { drawTrips, shareOf } from "./demand.ts";
import { POLICIES, runPolicy } from "./drive.ts";
import { figuresOf, meanOfSeeds } from "./figures.ts";
import { buildNetwork } from "./network.ts";
import { requirePrograms, sumoVersion } from "./programs.ts";
import { countErrors } from "./road-counts.ts";
import { settingsOf } from "./settings.ts";
import { runBaseline, SPAN_S, staticRoutes } from "./simulation.ts";
import { replayCounts } from "./traffic-office.ts";

const toJson = (figures) =>
  JSON.stringify(figures, (_, value) => (Number.isFinite(value) && value % 1 ? Number(value.toPrecision(4)) : value));
const rounded = (figures) => JSON.parse(toJson(figures));

/** A column for each mode, as there are more figures than fit a line. */
function printModes(title, modes) {
  const rows = {};
  for (const [mode, figures] of Object.entries(rounded(modes)))
    for (const [name, value] of Object.entries(figures)) rows[name] = { ...rows[name], [mode]: value };
  console.log(`\n${title}`);
  console.table(rows);
}

function printCounts(title, policy, samples) {
  const errors = countErrors(samples);
  for (const [horizon, roads] of Object.entries(errors)) {
    console.log(`\n${title}, ${policy}: vehicles on main roads, forecast ${horizon} ahead`);
    console.table(rounded(roads));
  }
  return errors;
}

async function scenarioOf(network, seed, settings) {
  const hasMatrix = settings.case === "background";
  const spanS = hasMatrix ? QUARTERS.length * QUARTER_S : SPAN_S;
  const drawn = drawTrips(network, settings.trips, spanS, seed);
  const trips = hasMatrix ? peaked(drawn) : drawn;
  const routes = await staticRoutes(network, trips, settings.work);
  const declaring = shareOf(trips, settings.share);
  const declares = new Set(declaring);
  const others = trips.filter((trip) => !declares.has(trip));
  const closure = settings.case === "closure" ? chooseClosure(trips, routes) : undefined;
  const city = hasMatrix ? cityOf(network, trips, seed) : undefined;
  const satnavs = settings.others === "live" ? others : [];
  return { network, seed, trips, routes, declaring, others, closure, city, satnavs, spanS, noticeS: settings.noticeS };
}

/** The forecast's flows under each policy, and with nobody declaring under each kind of wrong matrix. */
async function flowsOf(outcomes, scenario, settings) {
  const flows = Object.fromEntries(
    Object.entries(outcomes).flatMap(([mode, one]) => (one.flows ? [[mode, one.flows]] : [])),
  );
  const { counts } = outcomes[settings.others === "live" ? "live-declaring" : "static"];
  for (const error of ERRORS) flows[`nobody, ${error}`] = await replayCounts(scenario, counts, error, settings);
  return flows;
}

async function runSeed(network, seed, settings) {
  const scenario = await scenarioOf(network, seed, settings);
  if (scenario.closure) {
    const { edge, passes } = scenario.closure;
    console.log(`Seed ${seed} closes edge ${edge.id} of ${edge.name}, which is on ${passes} static routes`);
  }
  const outcomes = {};
  for (const mode of settings.modes) {
    const began = performance.now();
    outcomes[mode] = await (POLICIES.includes(mode) ? runPolicy : runBaseline)(mode, scenario, settings);
    console.log(`Seed ${seed}, ${mode}: ran for ${Math.round((performance.now() - began) / 1000)} s`);
  }
  const modes = Object.fromEntries(settings.modes.map((mode) => [mode, figuresOf(mode, outcomes, scenario)]));
  printModes(`Seed ${seed}`, modes);
  const flows = scenario.city && (await flowsOf(outcomes, scenario, settings));
  if (flows) printModes(`Seed ${seed}: GEH under 5, of ${scenario.city.unwatched.length} main roads`, flows);
  return { outcomes, modes, flows };
}

async function compare(settings) {
  const network = await buildNetwork(settings);
  console.log(`${await sumoVersion()}; ${network.edges.length} edges, ${settings.trips} trips, case ${settings.case}`);
  const runs = [];
  for (const seed of settings.seeds) runs.push({ seed, ...(await runSeed(network, seed, settings)) });

  const title = `Mean of seeds ${settings.seeds.join(", ")}`;
  const mean = meanOfSeeds(runs.map(({ modes }) => modes));
  if (runs.length > 1) printModes(title, mean);
  const flows = runs[0].flows && meanOfSeeds(runs.map((one) => one.flows));
  if (flows && runs.length > 1) printModes(`${title}: GEH under 5`, flows);
  const counts = {};
  for (const policy of settings.modes.filter((mode) => runs[0].outcomes[mode].countSamples))
    counts[policy] = printCounts(
      title,
      policy,
      runs.flatMap(({ outcomes }) => outcomes[policy].countSamples),
    );
  const seeds = Object.fromEntries(runs.map(({ seed, modes }) => [seed, modes]));
  console.log(toJson({ case: settings.case, trips: settings.trips, seeds, mean, counts, flows }));
}

export async function run(options) {
  const scratch = scratchFolder();
  try {
    const settings = settingsOf(options);
    requirePrograms();
    await compare({ ...settings, work: settings.work ?? scratch.path, scratch: scratch.path });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  } finally {
    scratch.remove();
  }
}
