import { useEffect } from "preact/hooks";
import { useDesk, useUrlState } from "../desk.ts";
import { Notice, Tabs, Tally } from "../kit/index.ts";
import "./act.css";
import { Corrections } from "./corrections/corrections.tsx";
import { Events } from "./events.tsx";
import { Incidents } from "./incidents.tsx";
import { Reports, usePendingReports } from "./reports.tsx";
import { WhatIfs } from "./what-ifs/what-ifs.tsx";

export function WaitingReports() {
  return <Tally count={usePendingReports().answer?.reports.length ?? 0} />;
}

export function ActPanel() {
  const { selection, select, knownAt, dataset } = useDesk();
  const [chosen, choose] = useUrlState("act-tab");
  const tab = (["reports", "events", "map", "what-ifs"] as const).find((known) => known === chosen) ?? "incidents";
  const pending = usePendingReports();
  const reports = (
    <>
      Reports <Tally count={pending.answer?.reports.length ?? 0} />
    </>
  );
  useEffect(() => void (selection.incident && choose(undefined, { step: false })), [selection.incident]);
  const change = (key: typeof tab) => {
    select({ incident: undefined });
    choose(key === "incidents" ? undefined : key);
  };

  return (
    <Tabs
      label="What to act on"
      options={{ incidents: "Incidents", reports, events: "Events", map: "Map", "what-ifs": "What-ifs" }}
      value={tab}
      onChange={change}
    >
      {(knownAt ?? dataset) !== undefined && (
        <Notice tone="warning">The map shows a replay. What you do here acts on the live roads.</Notice>
      )}
      {tab === "incidents" && <Incidents />}
      {tab === "reports" && <Reports pending={pending} />}
      {tab === "events" && <Events />}
      {tab === "map" && <Corrections />}
      {tab === "what-ifs" && <WhatIfs />}
    </Tabs>
  );
}
