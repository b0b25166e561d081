// Prints what the steps find.
import { roadLabel, TIMES } from "./steps.js";

const MOST_ROWS = 5;

const figure = (count) => count.toLocaleString("en");
const minutes = (s) => (s === null ? "-" : `${(s / 60).toFixed(1)} min`);
const hours = (s) => (s < 3600 ? minutes(s) : `${figure(Number((s / 3600).toFixed(s < 36_000 ? 1 : 0)))} h`);
const say = (text) => console.log(`   ${text}`);
const heading = (text) => console.log(`\n${text}\n`);

/** The first column is of words, and the others of figures. */
function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  for (const row of rows)
    say(row.map((cell, column) => (column > 0 ? cell.padStart(widths[column]) : cell.padEnd(widths[0]))).join("   "));
}

export class Report {
  #format;

  constructor(timeZone) {
    this.#format = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" });
  }

  #time = (at) => (at ? this.#format.format(new Date(at)) : "-");
  #span = (spell) => (spell ? `${this.#time(spell.start)}-${this.#time(spell.end)}` : "none");

  match({ cars, stadium, bridge }, city) {
    console.log(
      `${city}: ${figure(cars)} cars leave ${stadium.name} within 30 minutes of ${this.#time(TIMES.whistle)}.`,
    );
    console.log(`${bridge} is closed from ${this.#time(TIMES.closed)}. There is no other traffic.`);
  }

  jams({ jams, summary }) {
    heading("1. The jams");
    if (summary.refusedTrips > 0) say(`${figure(summary.refusedTrips)} cars have no way home.\n`);
    if (jams.length === 0) return say("None is forecast.");
    table([
      ["where", "when", "longest wait", "time lost"],
      ...jams
        .slice(0, MOST_ROWS)
        .map(({ name, from, to, peakS, delayVehicleS }) => [
          roadLabel(name) || "An unnamed road",
          this.#span({ start: from, end: to }),
          minutes(peakS),
          hours(delayVehicleS),
        ]),
    ]);
  }

  remedies({ whatIfs }, best) {
    heading("2. Two remedies");
    const line = (label, write) => [label, ...whatIfs.map(write)];
    whatIfs.forEach(({ name }, index) => say(`${"ABC"[index]}  ${name}`));
    console.log();
    table([
      line("", (_, index) => "ABC"[index]),
      line("time lost in all", ({ totals }) => hours(totals.delayVehicleS.after)),
      line("mean trip", ({ summary }) => minutes(summary.extraMeanS)),
      line("last car home", ({ summary }) => this.#time(summary.extraLastArriveAt)),
      line("cars with no way", ({ summary }) => figure(summary.refusedTrips)),
    ]);
    console.log();
    say(`Applied, as its mean trip is the shorter: ${best.name}.`);
  }

  alert({ road, limit }, spell) {
    heading("3. The alert");
    say(`Watching for over ${figure(limit)} cars on ${roadLabel(road)}.`);
    const now = `At ${this.#time(TIMES.briefing)}`;
    say(
      spell
        ? `${now} it rings already: it is forecast to hold ${this.#span(spell)}, with up to ${figure(spell.peak)} cars.`
        : `${now} it is not forecast to hold.`,
    );
  }

  evening() {
    heading("4. The evening");
    say("Simulated drivers queue, stop, turn off and report, by a traffic model that knows nothing of the forecast.");
  }

  outcome({ knownAt, totals, trips, roads }, { road }, spell) {
    heading(`5. The next day: the forecast of ${this.#time(knownAt)} against the outcome`);
    const line = (label, { forecast, outcome }, write) => [label, write(forecast), write(outcome)];
    table([
      ["", "forecast", "outcome"],
      line("trips", totals.trips, figure),
      line("time lost in all", totals.lostVehicleS, hours),
      line("mean trip", totals.meanTripS, minutes),
      line("nine in ten within", totals.slowTripS, minutes),
      line("most cars on the road", totals.peakVehicles, figure),
      line("last car home", totals.lastArriveAt, this.#time),
    ]);
    console.log();
    table([
      ["time lost on", "forecast", "outcome", "jam forecast", "jam outcome"],
      ...roads
        .slice(0, MOST_ROWS)
        .map(({ name, lostVehicleS, jam }) => [
          ...line(roadLabel(name), lostVehicleS, hours),
          this.#span(jam.forecast),
          this.#span(jam.outcome),
        ]),
    ]);
    console.log();
    say(`Of ${figure(trips.compared)} cars, ${figure(trips.onTime)} arrived within 5 minutes of the forecast.`);
    say(`${figure(trips.rerouted)} took another route. Trips that were cancelled: ${figure(trips.dropped)}.`);
    say(
      spell
        ? `The alert on ${roadLabel(road)} held ${this.#span(spell)}, with up to ${figure(spell.peak)} cars.`
        : `The alert on ${roadLabel(road)} did not come true.`,
    );
  }

  saved(file) {
    say(`Every road and minute is in ${file}.`);
  }

  invitation(url, command) {
    console.log(`\nThe dashboard is at ${url}`);
    if (command) console.log(`To play the evening: npm run forelane -- ${command}`);
    console.log("Ctrl+C ends it.");
  }
}
