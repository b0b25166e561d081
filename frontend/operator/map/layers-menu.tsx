import { useState } from "preact/hooks";
import { useDesk } from "../desk.ts";
import { Button, Check, Field, Icon, Popover, Row } from "../kit/index.ts";
import { isTileUrl, LAYERS, siteToAllow, type Layers } from "./use-layers.ts";

function BackdropForm({ barred, backdrop = barred, setBackdrop }: Layers) {
  const { backdrops } = useDesk().summary;
  const faultOf = (url: string) => {
    if (!isTileUrl(url)) return "Give an http or https address with {z}, {x} and {y} in it.";
    const site = siteToAllow(url, backdrops);
    return site && `This page may not load tiles from there. Start the server with --allow-backdrop ${site}`;
  };
  const [url, setUrl] = useState(backdrop?.url ?? "");
  const [credit, setCredit] = useState(backdrop?.credit ?? "");
  const [error, setError] = useState(barred && faultOf(barred.url));
  const submit = (event: Event) => {
    event.preventDefault();
    const fault = faultOf(url.trim());
    setError(fault);
    if (!fault) setBackdrop({ url: url.trim(), credit });
  };

  return (
    <form onSubmit={submit}>
      <Field
        label="Backdrop tiles"
        hint={
          backdrops
            ? `This browser will fetch them. Allowed: ${backdrops.join(", ")}`
            : "Their site must be named with --allow-backdrop."
        }
        error={error}
      >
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
        {layers.offered.map((layer) => (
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
