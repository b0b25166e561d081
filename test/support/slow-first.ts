/** Vitest begins with the largest files. Some small ones take longest, and would be left to run alone at the end. */
import { BaseSequencer } from "vitest/node";

const SLOW = /\/(cluster|package|faults|fuzz|cli|manual|examples|simulation)\//;

export class SlowFirst extends BaseSequencer {
  async sort(files) {
    const bySize = await super.sort(files);
    const isSlow = ({ moduleId }) => SLOW.test(moduleId.slice(this.ctx.config.root.length));
    return [...bySize.filter(isSlow), ...bySize.filter((file) => !isSlow(file))];
  }
}
