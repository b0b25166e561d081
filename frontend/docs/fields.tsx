import { useState } from "preact/hooks";
import { resolve, typeOf, type ApiDocument, type Schema } from "./document.ts";
import { Inline } from "./inline.tsx";

interface Props {
  schema: Schema;
  api: ApiDocument;
}

/** The objects that a value may be, or may be a list of. */
function objectsIn(given: Schema, api: ApiDocument): Schema[] {
  const schema = resolve(given, api);
  if (schema.properties) return Object.keys(schema.properties).length > 0 ? [schema] : [];
  const parts = schema.oneOf ?? schema.anyOf ?? (typeof schema.items === "object" ? [schema.items] : []);
  return parts.flatMap((part) => objectsIn(part, api));
}

function Field({ name, required, schema, api }: Props & { name: string; required: boolean }) {
  const [open, setOpen] = useState(false);
  const { description, default: fallback, enum: values } = resolve(schema, api);
  const line = (
    <>
      <code class="name">{name}</code> <code class="type">{typeOf(values ? { enum: values } : schema)}</code>
      {required && <span class="required"> required</span>}
      {fallback !== undefined && <span class="hint"> default {JSON.stringify(fallback)}</span>}
      {description && (
        <span class="hint about">
          <Inline text={description} />
        </span>
      )}
    </>
  );
  if (objectsIn(schema, api).length === 0) return <li>{line}</li>;
  return (
    <li>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>{line}</summary>
        {open && <Fields schema={schema} api={api} />}
      </details>
    </li>
  );
}

/** A schema's fields. Those that have fields of their own open on a click. */
export function Fields({ schema, api }: Props) {
  const objects = objectsIn(schema, api);
  if (objects.length === 0) return <code class="type">{typeOf(schema)}</code>;
  return (
    <>
      {objects.map(({ properties = {}, required = [] }, index) => (
        <div key={index}>
          {objects.length > 1 && <p class="eyebrow">{index === 0 ? "Either" : "Or"}</p>}
          <ul class="fields">
            {Object.entries(properties).map(([name, field]) => (
              <Field key={name} name={name} required={required.includes(name)} schema={field} api={api} />
            ))}
          </ul>
        </div>
      ))}
    </>
  );
}
