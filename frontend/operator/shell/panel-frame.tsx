import { useErrorBoundary, useRef, useState } from "preact/hooks";
import { useDesk } from "../desk.ts";
import { Button, Empty, Icon, IconButton } from "../kit/index.ts";
import type { Panel } from "./panel.ts";

/** A panel that fails takes nothing else with it. */
function Guarded({ panel }: { panel: Panel }) {
  const [error, retry] = useErrorBoundary((thrown) => console.error(thrown)) as [unknown, () => void];
  if (!error) return <panel.component />;
  return (
    <Empty icon="alert" title="This panel has failed" action={<Button onClick={retry}>Try again</Button>}>
      The rest of the page is not affected.
    </Empty>
  );
}

/** The side or the dock, with the panel that is open there and the lasting ones that have been. */
export function PanelFrame({ place, open }: { place: "side" | "dock"; open?: Panel }) {
  const { closePanel } = useDesk();
  const [tall, setTall] = useState(false);
  const mounted = useRef<Panel[]>([]);
  mounted.current = mounted.current.filter((panel) => panel.lasting || panel === open);
  if (open && !mounted.current.includes(open)) mounted.current.push(open);
  const close = ({ id }: Panel) => {
    closePanel(id);
    document.getElementById(`rail-${id}`)?.focus();
  };

  return (
    <>
      {mounted.current.map((panel) => (
        <section
          key={panel.id}
          class={`panel ${place}${tall ? " tall" : ""}`}
          aria-label={panel.title}
          hidden={panel !== open}
        >
          <header>
            <h2>{panel.title}</h2>
            <span class="resize">
              <IconButton
                icon={tall ? "down" : "up"}
                label={tall ? "Make it lower" : "Make it taller"}
                onClick={() => setTall(!tall)}
              />
            </span>
            <IconButton icon="close" label={`Close ${panel.title}`} onClick={() => close(panel)} />
          </header>
          <div class="panel-body" tabIndex={0}>
            <Guarded panel={panel} />
          </div>
        </section>
      ))}
    </>
  );
}

export function Rail({ panels, open }: { panels: Panel[]; open: (Panel | undefined)[] }) {
  const { openPanel, closePanel } = useDesk();
  return (
    <nav class="rail" aria-label="Panels">
      {panels.map((panel) => {
        const isOpen = open.includes(panel);
        return (
          <div key={panel.id}>
            <button
              id={`rail-${panel.id}`}
              title={panel.title}
              aria-pressed={isOpen}
              onClick={() => (isOpen ? closePanel : openPanel)(panel.id)}
            >
              <Icon name={panel.icon} />
              {panel.label ?? panel.title}
            </button>
            {panel.companion && <panel.companion />}
          </div>
        );
      })}
    </nav>
  );
}
