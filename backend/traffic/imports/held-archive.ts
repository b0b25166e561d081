import type { Rejection } from "../../protocol/imports.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Duty } from "../duty.ts";
import type { ImportRecord } from "./archive.ts";
import type { BookingParts } from "./bookings.ts";

const TOPIC = "import";

/**
 * Saves imports' records for the holder of the duty. In a cluster each is then written to the log as well, so that a
 * node which has caught up knows the data sets without asking.
 */
export class HeldArchive {
  readonly #parts: BookingParts;
  readonly #duty: Duty;

  /** `hear` is given the records that another node saves. */
  constructor(parts: BookingParts, duty: Duty, hear: (record: ImportRecord) => void) {
    this.#parts = parts;
    this.#duty = duty;
    if (!parts.journal.defers) return;
    parts.journal.on("committed", (group) => {
      for (const { record } of duty.held ? [] : group)
        if (record.note?.topic === TOPIC) hear(record.note.body as ImportRecord);
    });
  }

  async save(record: ImportRecord, rejections: Rejection[]): Promise<void> {
    if (!this.#duty.held) throw new Problem("unavailable", "this node no longer holds the cluster's lease");
    await this.#parts.archive.save(record, rejections);
    await this.tell(record);
  }

  /** Without what may quote the file, since the log is for ever. */
  async tell({ summary, dataset }: ImportRecord): Promise<void> {
    const { journal, dispatcher } = this.#parts;
    if (!journal.defers) return;
    const note = { topic: TOPIC, key: summary.id, body: { summary: { ...summary, warnings: [] }, dataset } };
    await journal.answer(() => {
      const { position, cti } = journal.live.mark;
      journal.append({ position: position + 1, knownAt: dispatcher.now, cti, note }, true);
    });
  }
}
