import { useState } from "preact/hooks";
import type { View } from "../../../../backend/protocol/catalog.ts";
import type { Query } from "../../../../backend/protocol/queries.ts";
import { send } from "../../../api/requests.ts";
import { Answered, Badge, Button, Empty, Failed, Icon, IconButton, List, ListRow } from "../../kit/index.ts";
import { changeAddress } from "../../shell/address.ts";
import { figure, plain } from "../../wording.ts";
import { showQuery, showStanding } from "../console-address.ts";
import { hasStopped, queryPath, resume, titleOf, useSaved, useStanding } from "../standing.ts";
import { useWrite } from "../use-write.ts";
import { DeleteButton } from "./delete-button.tsx";

const MOST_LISTED = 50;
const TONES = { starting: "neutral", running: "good", suspended: "warning", failed: "danger" } as const;

/** The standing queries, alerts and views, the newest first. */
export function Saved({ openId }: { openId?: string }) {
  const standing = useStanding();
  const { views = [] } = useSaved<{ views: View[] }>("/v1/views").answer ?? {};
  const [sought, seek] = useState("");
  const { failure, write } = useWrite();
  const fits = (...texts: (string | undefined)[]) => plain(texts.join(" ")).includes(plain(sought.trim()));

  const rowOf = (query: Query) => {
    const { id, name, cql = "A plan of boxes and arrows", status, alert, message, quality } = query;
    return (
      <ListRow
        key={id}
        lead={<Icon name={alert ? "bell" : "pulse"} />}
        title={titleOf(query)}
        detail={hasStopped(query) ? message : name && cql.slice(0, 160)}
        value={
          <Badge tone={TONES[status]}>{quality.approximate && status === "running" ? "approximate" : status}</Badge>
        }
        selected={id === openId}
        onClick={() => showStanding(query)}
        actions={
          <>
            {hasStopped(query) && <Button onClick={() => write(() => resume(id))}>Resume</Button>}
            <IconButton
              icon="boxes"
              label={`Monitor ${titleOf(query)}`}
              onClick={() => changeAddress({ dock: "monitor", "monitor.query": id, "monitor.box": undefined })}
            />
            <DeleteButton name={titleOf(query)} onDelete={() => write(() => send("DELETE", queryPath(id)))} />
          </>
        }
      />
    );
  };

  return (
    <Answered fetched={standing}>
      {({ queries }) => {
        if (queries.length + views.length === 0) {
          return (
            <Empty icon="pulse" title="Nothing is saved yet">
              “Save as…” keeps a query running on the server, makes it an alert, or names it as a view.
            </Empty>
          );
        }
        const found = queries.filter(({ id, name, cql, status }) => fits(id, name, cql, status)).reverse();
        const foundViews = views.filter(({ name, cql }) => fits(name, cql));
        return (
          <div class="query-library">
            {(sought || queries.length + views.length > 8) && (
              <input
                type="search"
                aria-label="Find a saved query"
                placeholder="Find by name, text or status"
                onInput={({ currentTarget }) => seek(currentTarget.value)}
              />
            )}
            {failure && <Failed failure={failure} />}
            {found.length + foundViews.length === 0 && <Empty icon="search" title="No saved query matches" />}
            <List label="Saved queries">
              {foundViews.slice(0, MOST_LISTED).map(({ name, cql }) => (
                <ListRow
                  key={`view ${name}`}
                  lead={<Icon name="layers" />}
                  title={name}
                  detail={cql.slice(0, 160)}
                  value={<Badge>view</Badge>}
                  onClick={() => showQuery(cql, { view: "table" })}
                  actions={
                    <DeleteButton
                      name={name}
                      onDelete={() => write(() => send("DELETE", `/v1/views/${encodeURIComponent(name)}`))}
                    />
                  }
                />
              ))}
              {found.slice(0, MOST_LISTED).map(rowOf)}
            </List>
            {Math.max(found.length, foundViews.length) > MOST_LISTED && (
              <p class="hint">There are {figure(found.length + foundViews.length)} in all. Search to see the others.</p>
            )}
          </div>
        );
      }}
    </Answered>
  );
}
