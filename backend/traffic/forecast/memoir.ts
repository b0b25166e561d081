import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { Turns } from "../turns.ts";
import type { Knowledge } from "./knowledge.ts";
import type { Figures } from "./packed-hour.ts";
import type { Scorer, Tally } from "./scorer.ts";

/** Keeps JSON documents by key. */
export interface Documents {
  readAll(): AsyncIterable<[key: string, body: unknown]>;
  write(key: string, body: unknown): Promise<void>;
}

/** A segment's id, and figures about it. */
type Row = [id: string, ...figures: number[]];

/**
 * Stores what the forecast has learned and been told, so that it outlasts a restart. Segments go by their ids, so it
 * outlasts a newer map too. Hold-ups fade within minutes, and are not stored.
 */
export class Memoir {
  readonly #documents: Documents;
  readonly #graph: RoadGraph;
  readonly #knowledge: Knowledge;
  readonly #scorer: Scorer;
  readonly #turns = new Turns();

  constructor(documents: Documents, graph: RoadGraph, knowledge: Knowledge, scorer: Scorer) {
    this.#documents = documents;
    this.#graph = graph;
    this.#knowledge = knowledge;
    this.#scorer = scorer;
  }

  async load(): Promise<void> {
    const { data } = this.#knowledge;
    const indexes = new Map<string, SegmentIndex | undefined>();
    const indexOf = (id: string) => indexes.get(id) ?? indexes.set(id, this.#graph.indexOf(id)).get(id);
    const fill = (rows: unknown, columns: (Float32Array | Float64Array)[]) => {
      for (const [id, ...figures] of rows as Row[]) {
        const segment = indexOf(id);
        if (segment !== undefined) figures.forEach((figure, column) => (columns[column][segment] = figure));
      }
    };
    for await (const [key, body] of this.#documents.readAll()) {
      const [kind, hour] = key.split("/");
      if (kind === "settings") data.declaredShare = (body as { declaredShare: number }).declaredShare;
      if (kind === "city") data.city.set(body as number[]);
      if (kind === "speeds") fill(body, [data.measuredMs, data.measuredFrom, data.measuredUntil]);
      if (kind === "score")
        for (const [start, tallies] of body as [number, Tally[]][]) this.#scorer.hours.set(start, tallies);
      if (kind === "typical") {
        const rows: Figures[] = [];
        for (const row of body as Row[]) {
          const segment = indexOf(row[0]);
          if (segment !== undefined) rows.push([segment, row[1], row[2]]);
        }
        this.#knowledge.recall(Number(hour), rows);
      }
    }
    this.#knowledge.changedHours.clear();
  }

  saveSettings(declaredShare: number): Promise<void> {
    return this.#turns.take(() => this.#documents.write("settings", { declaredShare }));
  }

  saveSpeeds(now: number): Promise<void> {
    const { measuredMs, measuredFrom, measuredUntil } = this.#knowledge.data;
    const figuresOf = (segment: SegmentIndex) =>
      measuredUntil[segment] > now ? [measuredMs[segment], measuredFrom[segment], measuredUntil[segment]] : undefined;
    return this.#turns.take(() => this.#documents.write("speeds", this.#rowsOf(figuresOf)));
  }

  saveLearned(): Promise<void> {
    return this.#turns.take(async () => {
      const { changedHours, data } = this.#knowledge;
      if (this.#scorer.hours.size > 0) await this.#documents.write("score", [...this.#scorer.hours]);
      if (changedHours.size > 0) await this.#documents.write("city", [...data.city]);
      for (const hour of [...changedHours]) {
        const rows = this.#knowledge
          .figuresOf(hour)
          .map(([segment, extraMs, service]): Row => [
            this.#graph.idOf(segment),
            Math.round(extraMs),
            Number(service.toFixed(3)),
          ]);
        changedHours.delete(hour);
        await this.#documents.write(`typical/${hour}`, rows).catch((error: unknown) => {
          changedHours.add(hour);
          throw error;
        });
      }
    });
  }

  #rowsOf(figuresOf: (segment: SegmentIndex) => number[] | undefined): Row[] {
    const rows: Row[] = [];
    for (let segment = 0; segment < this.#graph.segmentCount; segment++) {
      const figures = figuresOf(segment);
      if (figures) rows.push([this.#graph.idOf(segment), ...figures]);
    }
    return rows;
  }
}
