import { useState } from "preact/hooks";
import { Button, Check, Field, Icon, Popover, Row } from "../kit/index.ts";
import { isTileUrl, LAYERS, type Layer, type Layers } from "./use-layers.ts";

function BackdropForm({ backdrop, setBackdrop }: Layers) {
  const [url, setUrl] = useState(backdrop?.url ?? "");
  const [credit, setCredit] = useState(backdrop?.credit ?? "");
  const [error, setError] = useState<string>();
  const submit = (event: Event) => {
    event.preventDefault();
    const fits = isTileUrl(url.trim());
    setError(fits ? undefined : "Give an http or https address with {z}, {x} and {y} in it.");
    if (fits) setBackdrop({ url: url.trim(), credit });
  };

  return (
    <form onSubmit={submit}>
      <Field label="Backdrop tiles" hint="This browser will fetch them from that host." error={error}>
        <input
          value={url}
          placeholder="https://…/{z}/{x}/{y}.png"
          spellcheck={false}
          onInput={({ currentTarget }) => setUrl(currentTarget.value)}
        />
      </Field>
      {url && (
        <>
          <Field label="Their credit">
            <input value={credit} onInput={({ currentTarget }) => setCredit(currentTarget.value)} />
          </Field>
          <Row>
            <Button type="submit" kind="primary">
              Use
            </Button>
            {backdrop && <Button onClick={() => setBackdrop(undefined)}>Remove</Button>}
          </Row>
        </>
      )}
    </form>
  );
}

export function LayersMenu({ layers }: { layers: Layers }) {
  const [open, setOpen] = useState(false);
  return (
    <Popover label="Layers" towards="left" open={open} onToggle={setOpen} face={<Icon name="layers" />}>
      <div>
        {(Object.keys(LAYERS) as Layer[]).map((layer) => (
          <Check
            key={layer}
            label={LAYERS[layer]}
            checked={layers.shows(layer)}
            onChange={() => layers.toggle(layer)}
          />
        ))}
      </div>
      <BackdropForm {...layers} />
    </Popover>
  );
}
