import { PbfReader } from "pbf";

const LENGTH_DELIMITED = 2;

/** The library believes every length that it reads, and would go on for ever past the end of its bytes. */
export class BoundedPbf extends PbfReader {
  override nextField(end = this.length): number {
    if (end > this.length || this.pos > end) throw new Error("a field runs past the end of its message");
    const field = super.nextField(end);
    if (field && this.type === LENGTH_DELIMITED) {
      const { pos } = this;
      const length = this.readVarint();
      if (length < 0 || length > end - this.pos) throw new Error("a field is longer than its message");
      this.pos = pos;
    }
    return field;
  }

  override readString(): string {
    this.#expectLength();
    return super.readString();
  }

  override readBytes(): Uint8Array {
    this.#expectLength();
    return super.readBytes();
  }

  #expectLength(): void {
    if (this.type !== LENGTH_DELIMITED) throw new Error("a field has the wrong type");
  }
}
