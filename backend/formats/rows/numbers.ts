/** Numbers of any size, in which a comma or a point may mark the decimals or the thousands. */
import { option, quoted, RowError } from "../imports/sheet.ts";
import { isShort } from "../imports/sizes.ts";

export type Decimal = "point" | "comma";

const FORMS = {
  point: /^[-+]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}((,\d\d)*([, '’]\d{3})+)(\.\d*)?)(e[-+]?\d+)?$/i,
  comma: /^[-+]?(\d+,?\d*|,\d+|[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?)(e[-+]?\d+)?$/i,
};

const tidy = (text: string) =>
  text
    .replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize("NFKC"))
    .replace(/^'/, "")
    .replace(/^[−–]/, "-")
    .replace(/\s/g, " ");

/** The decimal marks with which a text is a number. */
export function marksOf(text: string): Decimal[] {
  if (!isShort(text)) return [];
  const bare = tidy(text);
  return (["point", "comma"] as const).filter((mark) => FORMS[mark].test(bare));
}

/** The one mark that some of the texts need, if none needs the other. */
export function decimalOf(texts: readonly string[]): Decimal | undefined {
  const needed = new Set(texts.map(marksOf).flatMap((marks) => (marks.length === 1 ? marks : [])));
  return needed.size === 1 ? [...needed][0] : undefined;
}

/** `decimal` settles only what could be read both ways. */
export function readAmount(text: string, decimal: Decimal | undefined): number {
  if (/^-?\d{1,15}$/.test(text)) return Number(text);
  const marks = marksOf(text);
  if (marks.length === 0) throw new RowError(`${quoted(text)} is not a number`);
  const mark = marks.length === 1 || !/[.,]/.test(text) ? marks[0] : decimal;
  if (!mark) {
    throw new RowError(`${quoted(text)} could have decimals or thousands; give ${option("decimal", "point or comma")}`);
  }
  const bare = tidy(text).replace(mark === "point" ? /[, '’]/g : /[. '’]/g, "");
  const number = Number(bare.replace(",", "."));
  if (Number.isFinite(number)) return number;
  throw new RowError(`${quoted(text)} is too large`);
}
