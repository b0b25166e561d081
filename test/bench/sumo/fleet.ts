import { fixOn, vehicleOf } from "./demand.ts";
import { connect, idsOf } from "./paths.ts";
import { reportDue, visitsFrom } from "./reporting.ts";
import { commands } from "./traci-wire.ts";

const OWN_REASONS = new Set(["declared", "progress", "off-route", "arrived"]);
/** A fix at the very end of an edge would fit every road of the junction. */
const END_MARGIN = 0.05;

/**
 * The vehicles that declare their trips: SUMO moves them, along Forelane's plans. Writes go to Forelane one at a time,
 * since each may change the answer to the next and a seed must always give the same run. Only reads overlap.
 */
export class Fleet {
  tally = { reports: 0, reroutes: 0, revisions: 0, refusals: 0, gaps: 0 };
  /** The trip times that Forelane gave, by id. */
  promisedS = { booking: {}, departure: {} };
  #booked = new Map();
  #driving = new Map();
  #forelane;
  #sumo;
  #network;

  constructor(forelane, sumo, network) {
    this.#forelane = forelane;
    this.#sumo = sumo;
    this.#network = network;
  }

  get driving() {
    return [...this.#driving.values()];
  }

  async book(trips, policy) {
    (await this.#forelane.book(trips, policy)).forEach((plan, index) => {
      const trip = trips[index];
      this.#booked.set(trip.id, { trip, plan, outdated: false, edge: trip.origin, share: 0.5, state: "waiting" });
      this.promisedS.booking[trip.id] = plan.arriveS - trip.departS;
    });
  }

  async depart(trips) {
    const vehicles = trips.map(({ id }) => this.#booked.get(id));
    await this.#refresh(vehicles);
    const batch = vehicles.flatMap((vehicle) => {
      const { trip, plan } = vehicle;
      this.#driving.set(trip.id, vehicle);
      this.promisedS.departure[trip.id] = plan.arriveS - trip.departS;
      vehicle.route = this.#routeOf(vehicle, plan.visits);
      return [commands.addRoute(trip.id, idsOf(vehicle.route)), commands.addVehicle(vehicleOf(trip))];
    });
    await this.#sumo(batch);
  }

  /** Runs SUMO on, and looks where everyone is. Gives the ids of those that arrived. */
  async driveUntil(nowS) {
    await this.#sumo([commands.stepTo(nowS)]);
    const [arrivals] = await this.#sumo([commands.arrivals()]);
    const arrived = arrivals.filter((id) => this.#driving.delete(id));
    const vehicles = this.driving;
    const answers = await this.#sumo(
      vehicles.flatMap(({ trip }) => [commands.edgeOf(trip.id), commands.metresAlong(trip.id)]),
    );
    vehicles.forEach((vehicle, index) => {
      const edge = this.#network.byId.get(answers[2 * index]);
      if (edge) Object.assign(vehicle, { edge, share: answers[2 * index + 1] / edge.lengthM, state: "on-road" });
      else if (vehicle.state === "on-road") vehicle.state = "teleporting";
    });
    return arrived;
  }

  async reportArrivals(ids) {
    for (const id of ids) {
      await this.#report(this.#booked.get(id), { kind: "arrived" });
      this.#booked.delete(id);
    }
  }

  async readRevisions() {
    for (const { id, revision, reason } of await this.#forelane.revisions()) {
      if (!OWN_REASONS.has(reason)) this.tally.revisions++;
      const vehicle = this.#booked.get(id);
      if (vehicle && revision > vehicle.plan.revision) vehicle.outdated = true;
    }
    await this.#refresh(this.driving);
  }

  /** Each vehicle holds its place against its plan, reports if it must, and takes the plan's route from there. */
  async keepToPlans(nowS) {
    const batch = [];
    for (const vehicle of this.driving.filter(({ state }) => state !== "teleporting")) {
      const { edge, share, trip } = vehicle;
      const kind = reportDue(vehicle.plan, edge, nowS);
      if (kind)
        await this.#report(vehicle, { kind, ...fixOn(edge, Math.min(Math.max(share, END_MARGIN), 1 - END_MARGIN)) });
      if (vehicle.steeredBy === vehicle.plan) continue;

      const visits = visitsFrom(vehicle.plan, edge);
      if (visits.length === 0) continue;
      const before = vehicle.route.slice(Math.max(0, vehicle.route.lastIndexOf(edge)));
      vehicle.route = this.#routeOf(vehicle, visits);
      const changed = `${idsOf(before)}` !== `${idsOf(vehicle.route)}`;
      if (!changed) continue;
      this.tally.reroutes++;
      batch.push(commands.setRoute(trip.id, idsOf(vehicle.route)));
    }
    await this.#sumo(batch);
  }

  #routeOf(vehicle, visits) {
    const { route, gaps } = connect([vehicle.edge, ...visits.map(({ edge }) => edge), vehicle.trip.target]);
    this.tally.gaps += gaps;
    vehicle.steeredBy = vehicle.plan;
    return route;
  }

  async #report(vehicle, report) {
    this.tally.reports++;
    const plan = await this.#forelane.report(vehicle.trip.id, report);
    if (plan) vehicle.plan = plan;
    else this.tally.refusals++;
  }

  async #refresh(vehicles) {
    const queue = vehicles.filter(({ outdated }) => outdated).values();
    const reader = async () => {
      for (const vehicle of queue)
        Object.assign(vehicle, { plan: await this.#forelane.plan(vehicle.trip.id), outdated: false });
    };
    await Promise.all(Array.from({ length: 8 }, reader));
  }
}
