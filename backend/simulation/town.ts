import { distanceM, METRES_PER_DEGREE, wrapDegrees, type Position } from "../../routing/graph/geo.ts";
import { lottery, type Random } from "./random.ts";
import { junctionsOf, type Street } from "./streets.ts";

/** Where people live and work, guessed from the roads alone. */
export interface Town {
  /** Of public roads, each direction counted. */
  roadKm: number;
  /** The busiest first. */
  centres: Position[];
  home(random: Random): Position;
  workplace(random: Random): Position;
  /** A place on a big road far out, where through traffic enters or leaves. */
  gateway(random: Random): Position;
  streetsLeaving(junction: string): Street[];
}

type ClassWeights = Partial<Record<string, number>>;
const HOMES: ClassWeights = { residential: 1, living_street: 1, unclassified: 0.2, tertiary: 0.2, secondary: 0.05 };
const WORK: ClassWeights = { primary: 1, secondary: 1, tertiary: 1, unclassified: 1, residential: 0.6, service: 0.1 };
const THROUGH: ClassWeights = { motorway: 1, trunk: 0.7, primary: 0.2, secondary: 0.01 };
/** For every other class, so that a map with none of the usual ones still has somewhere to go. */
const TRACE_WEIGHT = 1e-6;

const CELL_M = 400;
const MOST_CENTRES = 5;
/** A centre with less than this share of the first one's density is only a neighbourhood. */
const LEAST_CENTRE_SHARE = 0.35;

/** Demand has a limit, so on the map of a region it gathers round the chief city and does not thin out over it all. */
const CATCHMENT_M = 7000;

function inCatchment(fromDowntownM: number): number {
  return 1 / (1 + (fromDowntownM / CATCHMENT_M) ** 4);
}

function weightOf(weights: ClassWeights, street: Street): number {
  return (weights[street.class] ?? TRACE_WEIGHT) * street.lengthM;
}

interface Centre {
  position: Position;
  density: number;
}

/** A cell's key is `row * ROW + column`; no map is this many cells wide. */
const ROW = 2 ** 17;

/**
 * A centre has many streets of the classes that have workplaces, both close by and for a few kilometres around.
 * Without the second, a village that someone has mapped with great care would outrank the city.
 */
function densities(streets: Street[]): Centre[] {
  const [originLon, originLat] = streets[0].middle.position;
  const cellsPerDegree = METRES_PER_DEGREE / CELL_M;
  const narrowing = Math.cos((originLat * Math.PI) / 180);
  const cells = new Map<number, Centre>();
  for (const street of streets) {
    const { position } = street.middle;
    const column = Math.floor(wrapDegrees(position[0] - originLon) * narrowing * cellsPerDegree);
    const key = Math.floor((position[1] - originLat) * cellsPerDegree) * ROW + column;
    const cell = cells.get(key) ?? { position, density: 0 };
    cell.density += weightOf(WORK, street);
    cells.set(key, cell);
  }
  const around = (key: number, reach: number) => {
    let sum = 0;
    for (let north = -reach; north <= reach; north++) {
      for (let east = -reach; east <= reach; east++) sum += cells.get(key + north * ROW + east)?.density ?? 0;
    }
    return sum;
  };
  return [...cells].map(([key, { position }]) => ({ position, density: around(key, 1) * around(key, 6) }));
}

function findCentres(densestFirst: Centre[], apartM: number): Centre[] {
  const centres: Centre[] = [];
  for (const cell of densestFirst) {
    if (centres.length === MOST_CENTRES || cell.density < LEAST_CENTRE_SHARE * densestFirst[0].density) break;
    if (centres.every(({ position }) => distanceM(position, cell.position) > apartM)) centres.push(cell);
  }
  return centres;
}

export function surveyTown(streets: Street[]): Town {
  const cells = densities(streets).sort((a, b) => b.density - a.density);
  const fromDowntownM = streets.map(({ middle }) => distanceM(middle.position, cells[0].position));
  // The median, because a few ferries or motorways often run far beyond the town.
  const medianM = Float64Array.from(fromDowntownM).sort()[streets.length >> 1];
  const radiusM = Math.min(CATCHMENT_M, Math.max(CELL_M, medianM));
  const nearby = cells.filter(({ position }) => distanceM(position, cells[0].position) < 2 * CATCHMENT_M);
  const centres = findCentres(nearby, radiusM / 2);
  const centreRadiusM = Math.min(900, Math.max(250, radiusM / 6));

  const pullOfCentres = (position: Position) =>
    centres.reduce((sum, centre, rank) => {
      const away = distanceM(position, centre.position) / centreRadiusM;
      return sum + Math.exp((-away * away) / 2) / (rank + 1);
    }, TRACE_WEIGHT);
  const placesBy = (weigh: (street: Street, index: number) => number) => {
    const draw = lottery(streets.map((street, index) => weigh(street, index) * inCatchment(fromDowntownM[index])));
    return (random: Random) => streets[draw(random)].middle.position;
  };

  const leaving = new Map<string, Street[]>();
  for (const street of streets) {
    const { from } = junctionsOf(street.id);
    const others = leaving.get(from);
    if (others) others.push(street);
    else leaving.set(from, [street]);
  }

  const publicRoads = streets.filter((street) => street.class !== "service" && street.class !== "ferry");
  return {
    roadKm: publicRoads.reduce((sum, { lengthM }) => sum + lengthM, 0) / 1000,
    centres: centres.map(({ position }) => position),
    home: placesBy((street) => weightOf(HOMES, street)),
    workplace: placesBy((street) => weightOf(WORK, street) * pullOfCentres(street.middle.position)),
    gateway: placesBy((street, index) => weightOf(THROUGH, street) * Math.min(2, fromDowntownM[index] / radiusM) ** 3),
    streetsLeaving: (junction) => leaving.get(junction) ?? [],
  };
}
