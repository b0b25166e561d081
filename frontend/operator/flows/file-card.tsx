import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { TableImport } from "../../../backend/protocol/table-imports.ts";
import { request } from "../../api/requests.ts";
import { Rejections } from "../import/import-card.tsx";
import { useAction } from "../use-action.ts";
import { useDesk } from "../desk.ts";
import { Button, Card, Failed, Field, Notice, Row, Stat, Stats } from "../kit/index.ts";
import { counted, figure } from "../wording.ts";

/** What settles a file that could be read in more than one way: its label, and its choices or else an example. */
const OPTIONS = {
  column: ["Columns that are not recognised", "field=Heading; field=Heading"],
  decimal: ["Decimal mark", ["point", "comma"]],
  coordinateOrder: ["Position in one cell", ["lat,lon", "lon,lat"]],
  shares: ["The shares are", ["factors", "percent", "weights"]],
  intervalS: ["Interval in seconds", "900"],
  timeZone: ["Time zone", "UTC"],
  date: ["Date of times that have none", "2026-03-02"],
  dateOrder: ["Order of dates", ["dmy", "mdy", "ymd"]],
  repeatedHour: ["Hour that comes twice", ["first", "second"]],
} as const;
type OptionName = keyof typeof OPTIONS;
type Options = Partial<Record<OptionName, string>>;

/** The server's advice names a flag and a parameter, which here are a field of the form. */
const forThePage = (text: string) =>
  text.replace(/--[\w-]+ (.+?) \(in a URL, (\w+)=\)/g, (whole, values: string, name: string) =>
    name in OPTIONS ? `“${OPTIONS[name as OptionName][0]}” (${values}) under “How to read it”` : whole,
  );

interface Props {
  title: string;
  /** What there is now. */
  state: string;
  path: string;
  noun: string;
  /** Besides the columns and the decimal mark. */
  options?: OptionName[];
  /** The file takes the place of what is there. */
  replaces?: boolean;
  /** What a file must hold. */
  hint: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** Takes one kind of file. It is checked first, and nothing changes until the operator has seen the outcome. */
export function FileCard({ title, state, path, noun, options = [], replaces, hint, actions, children }: Props) {
  const { toast } = useDesk();
  const { busy, failure, run } = useAction();
  const input = useRef<HTMLInputElement>(null);
  const [file, setFile] = useState<File>();
  const [given, setGiven] = useState<Options>({});
  const [checked, setChecked] = useState<TableImport>();

  function upload(body: File, dryRun: boolean, settings: Options) {
    const query = new URLSearchParams({ dryRun: String(dryRun) });
    for (const [name, text] of Object.entries(settings))
      for (const value of text.split(";").filter((part) => part.trim())) query.append(name, value.trim());
    return request<TableImport>(`${path}?${query}`, { method: "POST", body, signal: null });
  }
  function check(chosen: File, settings: Options) {
    setFile(chosen);
    setGiven(settings);
    setChecked(undefined);
    run("check", () => upload(chosen, true, settings).then(setChecked));
  }
  async function commit(chosen: File) {
    const { taken, rejected } = await upload(chosen, false, given);
    setFile(undefined);
    toast(
      `${counted(taken, noun)} imported${rejected > 0 ? `, ${figure(rejected)} rejected` : ""}.`,
      rejected > 0 ? "warning" : "good",
    );
  }
  function field(chosen: File, name: OptionName) {
    const [label, choices] = OPTIONS[name];
    const onChange = ({ currentTarget }: { currentTarget: { value: string } }) =>
      check(chosen, { ...given, [name]: currentTarget.value });
    return (
      <Field key={name} label={label}>
        {typeof choices === "string" ? (
          <input placeholder={choices} defaultValue={given[name]} onChange={onChange} />
        ) : (
          <select value={given[name] ?? ""} onChange={onChange}>
            <option value="">As the file shows</option>
            {choices.map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        )}
      </Field>
    );
  }

  return (
    <Card title={title} subtitle={file ? `Not imported yet: ${file.name}` : state} label={`File of ${noun}s`}>
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ currentTarget }) => {
          if (currentTarget.files?.length) check(currentTarget.files[0], {});
          // Or choosing the same file again, once it is mended, would be no change.
          currentTarget.value = "";
        }}
      />
      {!file && (
        <>
          <p class="hint">{hint}</p>
          <Row>
            <Button icon="upload" onClick={() => input.current?.click()}>
              Choose a file
            </Button>
            {actions}
          </Row>
          {children}
        </>
      )}
      {file && (
        <>
          {failure && (
            <Failed failure={{ ...failure, detail: forThePage(failure.detail.replace(/^Body:/, "The file")) }} />
          )}
          {checked && (
            <>
              <Stats>
                <Stat label="Can be imported" value={figure(checked.taken)} />
                <Stat
                  label="Rejected"
                  value={figure(checked.rejected)}
                  tone={checked.rejected > 0 ? "danger" : undefined}
                />
              </Stats>
              {checked.warnings.map((warning) => (
                <Notice key={warning} tone="neutral">
                  {forThePage(warning)}
                </Notice>
              ))}
              {checked.rejected > 0 && (
                <Rejections
                  run={{
                    ...checked,
                    rejections: checked.rejections.map((one) => ({ ...one, cause: forThePage(one.cause) })),
                  }}
                />
              )}
            </>
          )}
          <details class="flow-details">
            <summary>How to read it</summary>
            {[...options, ...(["decimal", "column"] as const)].map((name) => field(file, name))}
          </details>
          <Row>
            <Button
              kind="primary"
              busy={Boolean(busy)}
              disabled={!checked?.taken}
              onClick={() => run("import", () => commit(file))}
            >
              {replaces ? "Replace with" : "Import"} {checked && counted(checked.taken, noun)}
            </Button>
            <Button onClick={() => setFile(undefined)}>Cancel</Button>
          </Row>
        </>
      )}
    </Card>
  );
}
