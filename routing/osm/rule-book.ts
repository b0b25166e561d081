import type { Tags } from "./elements.ts";
import { RULE_KEY, rulesOfWay, type WayRules } from "./way-rules.ts";

/** Stands for a list of keys and values. */
interface Entry {
  longer?: Map<string | undefined, Entry>;
  rules?: WayRules | string;
}

function longer(entry: Entry, word: string | undefined): Entry {
  let next = (entry.longer ??= new Map<string | undefined, Entry>()).get(word);
  if (!next) entry.longer.set(word, (next = {}));
  return next;
}

/** `rulesOfWay`, worked out once for all the ways that share their rule tags, as most do with many others. */
export class RuleBook {
  readonly #root: Entry = {};
  readonly #isRuleKey = new Map<string, boolean>();

  rulesOf(tags: Tags): WayRules | string {
    let entry = this.#root;
    for (const key in tags) {
      let matters = this.#isRuleKey.get(key);
      if (matters === undefined) this.#isRuleKey.set(key, (matters = RULE_KEY.test(key)));
      if (matters) entry = longer(longer(entry, key), tags[key]);
    }
    return (entry.rules ??= rulesOfWay(tags));
  }
}
