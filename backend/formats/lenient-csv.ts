/** CSV whose rows may have any width. */
import { parse, type CsvError, type Options, type Parser } from "csv-parse";

/** Empty lines are kept, so that a record's number is its row in a spreadsheet. */
export const LENIENT: Options = {
  relax_column_count: true,
  relax_quotes: true,
  ltrim: true,
  record_delimiter: ["\r\n", "\n", "\r"],
};

/** What is used of the parser beyond its documented parts, which is why its version is pinned. */
interface Inside {
  state: { record: unknown[] };
  api: { parse(bytes: Buffer, end: true, push: (record: string[]) => void, close: () => void): CsvError | undefined };
}

/**
 * The library builds an error, and drops it, for each row that is not as wide as the first. Under a title that is every row,
 * and takes most of the time, so its state is made to expect whatever width it finds.
 */
export function lenientParser(delimiter: string): Parser {
  const parser = parse({ ...LENIENT, delimiter });
  const { state } = parser as Parser & Inside;
  Object.defineProperty(state, "expectedRecordLength", { get: () => state.record.length, set() {} });
  return parser;
}

/** The same for a whole text at once. It throws a `CsvError`. */
export function lenientRecords(text: string, delimiter: string): string[][] {
  const { api } = lenientParser(delimiter) as Parser & Inside;
  const records: string[][] = [];
  const error = api.parse(
    Buffer.from(text),
    true,
    (record) => records.push(record),
    () => {},
  );
  if (error) throw error;
  return records;
}
