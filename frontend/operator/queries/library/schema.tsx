import { useState } from "preact/hooks";
import type { Catalog } from "../../../../backend/protocol/catalog.ts";
import { Badge, Empty, List, ListRow } from "../../kit/index.ts";
import { plain } from "../../wording.ts";
import { quoteName } from "../query-text.ts";

/** All that a query can name. A click puts the name in the editor. */
export function Schema({ catalog, onInsert }: { catalog: Catalog; onInsert: (word: string) => void }) {
  const [sought, seek] = useState("");
  const fits = ({ name }: { name: string }) => plain(name).includes(plain(sought.trim()));
  const sources = catalog.sources.filter((source) => fits(source) || source.columns.some(fits));
  const routines = catalog.routines.filter((routine) => /^\p{L}/u.test(routine.name) && fits(routine));

  return (
    <div class="query-library">
      <input
        type="search"
        aria-label="Find a source, a column or a function"
        placeholder="Find a source, a column or a function"
        onInput={({ currentTarget }) => seek(currentTarget.value)}
      />
      {sources.length + routines.length === 0 && <Empty icon="search" title="Nothing has such a name" />}
      <div>
        {sources.map(({ name, kind, origin, description, columns }) => (
          <details key={name} open={sought !== ""}>
            <summary>
              <code>{name}</code>{" "}
              <Badge tone={kind === "stream" ? "forecast" : "neutral"}>{origin === "view" ? "view" : kind}</Badge>{" "}
              <span class="hint">{description}</span>
            </summary>
            <List label={`Columns of ${name}`}>
              <ListRow title={<code>FROM {name}</code>} onClick={() => onInsert(`FROM ${quoteName(name)}`)} />
              {columns.map((column) => (
                <ListRow
                  key={column.name}
                  title={<code>{column.name}</code>}
                  detail={column.description}
                  value={<span class="hint">{column.type}</span>}
                  onClick={() => onInsert(quoteName(column.name))}
                />
              ))}
            </List>
          </details>
        ))}
        {routines.length > 0 && (
          <details open={sought !== ""}>
            <summary>Functions, aggregates and operators</summary>
            <List label="Functions">
              {routines.map(({ name, signature, description }, index) => (
                <ListRow
                  key={index}
                  title={<code>{signature}</code>}
                  detail={description}
                  onClick={() => onInsert(`${name}(`)}
                />
              ))}
            </List>
          </details>
        )}
      </div>
    </div>
  );
}
