/** Names and queries as the words by which they are compared. */

/** Letters that Unicode does not take apart into a base and an accent. */
const PLAIN: Record<string, string> = {
  ß: "ss",
  ø: "o",
  æ: "ae",
  œ: "oe",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  ς: "σ",
};
const UNPLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");
/** Scripts with no spaces are compared sign by sign. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}])+/gu;

/** Most abbreviations are the start of their word, and are found as such. These are the commonest, and those that are not. */
const ABBREVIATIONS = new Map(
  Object.entries({
    st: "street saint sankt sint sant",
    rd: "road",
    ln: "lane",
    ct: "court",
    mt: "mount",
    ft: "fort",
    hwy: "highway",
    pkwy: "parkway",
    blvd: "boulevard",
    bd: "boulevard",
    bld: "boulevard",
    av: "avenue avenida avinguda",
    ave: "avenue avenida",
    avda: "avenida",
    ste: "sainte",
    fbg: "faubourg",
    rte: "route",
    r: "rua rue",
    s: "sao san santo santa south",
    sta: "santa",
    sto: "santo",
    sra: "senhora senora",
    dr: "drive doutor doctor docteur doktor",
    eng: "engenheiro",
    prof: "professor",
    tv: "travessa",
    lg: "largo",
    lgo: "largo",
    pc: "praca",
    pca: "praca",
    pl: "place plaza placa platz",
    pza: "piazza plaza",
    pzza: "piazza",
    ple: "piazzale",
    vle: "viale",
    cso: "corso",
    ctra: "carretera",
    str: "strasse straat strada",
    hbf: "hauptbahnhof",
  }).map(([short, long]) => [short, long.split(" ")]),
);

/** The words for a street that some languages join to its name, and that people type either way. */
const JOINED = /^(.{3,}?)(strasse|gasse|platz|allee|weg|straat|laan|gatan|vagen|torget|platsen|gade|vej|veien|katu)$/;

export function wordsOf(text: string): string[] {
  const plain = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(UNPLAIN, (letter) => PLAIN[letter])
    // Italian shortens from the middle: v.le, c.so, p.zza.
    .replace(/\b([vcpl])\.(le|so|z?za|go)\b/g, "$1$2");
  return plain.match(WORD) ?? [];
}

export const expansionsOf = (word: string): string[] => ABBREVIATIONS.get(word) ?? [];

export const partsOf = (word: string): string[] => JOINED.exec(word)?.slice(1) ?? [];
