import SearchableMap from "minisearch/SearchableMap";
import { expansionsOf, partsOf, wordsOf } from "./words.ts";

/** How well a typed word stands for a word of a name, where it is not that word. */
const LIKENESS = { expanded: 0.97, begun: 0.75, oneSlip: 0.75, twoSlips: 0.55 };
/** What a word counts for, by where a document has it. */
const WORTH = { name: 1, alias: 0.88, context: 0.8 };
/** What is lost by a name of which nothing was typed. Of two names that hold all the words, the shorter is meant. */
const UNTYPED = 0.25;
/** A sheet's addresses share their town and their word for a street, and a search shares words with the keystroke before. */
const RECENT_WORDS = 16;

/** The documents that have a term, each with the share of its name that the term is: 0 for a word of its context. */
interface Postings {
  documents: number[];
  shares: number[];
  worths: number[];
}

/** What one typed word finds. */
export interface WordMatch {
  word: string;
  /** A rare word says more than a common one. */
  weight: number;
  likeness: Float32Array;
  shares: Float32Array;
}

/**
 * Finds names by some of their words, in any order, begun or mistyped. The terms are in MiniSearch's radix tree. Its
 * own ranking is made for prose, and knows nothing of how much of a name was typed.
 */
export class NameIndex {
  readonly #terms = new SearchableMap<Postings>();
  readonly #recent = new Map<string, WordMatch>();
  #size = 0;

  /** Documents are numbered from 0 as they are added. The first name is the main one. `context` is where it is and what it is. */
  add(names: readonly string[], context: readonly (string | undefined)[]): void {
    const terms = new Map<string, { share: number; worth: number }>();
    for (const word of wordsOf(context.join(" "))) terms.set(word, { share: 0, worth: WORTH.context });
    for (const name of names.toReversed()) {
      const worth = name === names[0] ? WORTH.name : WORTH.alias;
      const words = wordsOf(name);
      const letters = words.join("").length;
      const note = (term: string, length = term.length) => terms.set(term, { share: length / letters, worth });
      words.forEach((word, index) => {
        for (const term of [word, ...partsOf(word)]) note(term);
        if (word.length > 1) for (const term of expansionsOf(word)) note(term, word.length);
        // Goethe-Straße is typed Goethestraße, O'Neil as oneil, and A 1 as a1.
        const joined = index > 0 ? words[index - 1] + word : "";
        if (joined && (words[index - 1].length === 1 || partsOf(joined)[1] === word)) note(joined);
      });
    }
    for (const [term, { share, worth }] of terms) {
      const postings = this.#terms.fetch(term, () => ({ documents: [], shares: [], worths: [] }));
      postings.documents.push(this.#size);
      postings.shares.push(share);
      postings.worths.push(worth);
    }
    this.#size++;
    this.#recent.clear();
  }

  match(word: string): WordMatch {
    const match = this.#recent.get(word) ?? this.#search(word);
    this.#recent.delete(word);
    this.#recent.set(word, match);
    if (this.#recent.size > RECENT_WORDS) this.#recent.delete(this.#recent.keys().next().value!);
    return match;
  }

  #search(word: string): WordMatch {
    const likeness = new Float32Array(this.#size);
    const shares = new Float32Array(this.#size);
    let found = 0;
    for (const [postings, alike] of this.#termsLike(word)) {
      postings.documents.forEach((document, index) => {
        const value = alike * postings.worths[index];
        if (likeness[document] === 0) found++;
        if (value <= likeness[document]) return;
        likeness[document] = value;
        shares[document] = postings.shares[index];
      });
    }
    // A word that the map has nowhere, such as its country's name, is no reason to find nothing.
    const rarity = found > 0 ? Math.log(1 + this.#size / found) : Math.log(1 + this.#size) / 3;
    return { word, weight: rarity * Math.min(1, word.length / 4), likeness, shares };
  }

  /** How well each document fits these words, from 0 to 1. */
  fits(matches: readonly WordMatch[]): Float32Array {
    const fits = new Float32Array(this.#size);
    const total = matches.reduce((sum, { weight }) => sum + weight, 0);
    const typed = new Float32Array(this.#size);
    for (const { weight, likeness, shares } of matches) {
      for (let document = 0; document < fits.length; document++) {
        fits[document] += (weight / total) * likeness[document];
        typed[document] += shares[document];
      }
    }
    for (let document = 0; document < fits.length; document++)
      fits[document] *= 1 - UNTYPED * (1 - Math.min(1, typed[document]));
    return fits;
  }

  *#termsLike(word: string): Iterable<[Postings, number]> {
    const exactly = (terms: string[], alike: number) =>
      terms.flatMap((term): [Postings, number][] => {
        const postings = this.#terms.get(term);
        return postings ? [[postings, alike]] : [];
      });
    // Another number is another place, however alike.
    if (/^\d/.test(word)) return yield* exactly([word], 1);
    yield* exactly(expansionsOf(word), LIKENESS.expanded);
    for (const [term, postings] of this.#terms.atPrefix(word)) {
      yield [postings, term === word ? 1 : LIKENESS.begun + (0.2 * word.length) / term.length];
    }
    if (word.length < 3 || /\d/.test(word)) return;
    // Two letters in the wrong order are one slip of the fingers, but two edits.
    const swaps = Array.from(
      { length: word.length - 1 },
      (_, i) => word.slice(0, i) + word[i + 1] + word[i] + word.slice(i + 2),
    );
    yield* exactly(swaps, LIKENESS.oneSlip);
    if (word.length < 4) return;
    for (const [postings, edits] of this.#terms.fuzzyGet(word, word.length < 7 ? 1 : 2).values()) {
      yield [postings, edits < 2 ? LIKENESS.oneSlip : LIKENESS.twoSlips];
    }
  }
}
