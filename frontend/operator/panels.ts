import type { Session } from "../../backend/protocol/keys.ts";
import { ActPanel, WaitingReports } from "./act/act-panel.tsx";
import { DropZone } from "./import/drop-zone.tsx";
import { ImportPanel } from "./import/import-panel.tsx";
import { AlertsPanel } from "./alerts/alerts-panel.tsx";
import { Bell } from "./alerts/bell.tsx";
import { AttentionPanel } from "./attention/attention-panel.tsx";
import { BookingPanel } from "./booking/booking-panel.tsx";
import { CorridorsPanel } from "./corridors/corridors-panel.tsx";
import { ExportPanel } from "./export/export-panel.tsx";
import { DeadDetectors } from "./flows/dead-detectors.tsx";
import { OutcomePanel } from "./outcome/outcome-panel.tsx";
import { lazily } from "./shell/lazily.tsx";
import { RoadPanel } from "./road/road-panel.tsx";
import type { Panel } from "./shell/panel.ts";
import { TripPanel } from "./trip/trip-panel.tsx";

const QueryConsole = lazily(async () => (await import("./queries/console.tsx")).QueryConsole);
const MonitorPanel = lazily(async () => (await import("./monitor/monitor-panel.tsx")).MonitorPanel);
const FlowsPanel = lazily(async () => (await import("./flows/flows-panel.tsx")).FlowsPanel);
const KeysPanel = lazily(async () => (await import("./access/keys-panel.tsx")).KeysPanel);

/** In the order of the rail. The first is open when the page is. */
const PANELS: Panel[] = [
  { id: "attention", title: "Attention", icon: "gauge", component: AttentionPanel, role: "viewer" },
  { id: "alerts", title: "Alerts", icon: "bell", component: AlertsPanel, companion: Bell },

  { id: "road", title: "Road", icon: "road", component: RoadPanel, role: "viewer", shows: ["segment", "road"] },
  { id: "trip", title: "Trip", icon: "route", component: TripPanel, shows: ["trip"] },
  {
    id: "flows",
    title: "Flows and detectors",
    label: "Flows",
    icon: "chart",
    component: FlowsPanel,
    companion: DeadDetectors,
    keeps: ["segment"],
  },
  {
    id: "corridors",
    title: "Corridors",
    icon: "corridor",
    component: CorridorsPanel,
    role: "viewer",
    wide: true,
    shows: ["corridor"],
  },

  {
    id: "act",
    title: "Act",
    icon: "cone",
    component: ActPanel,
    companion: WaitingReports,
    shows: ["incident"],
    lasting: true,
  },
  { id: "outcome", title: "Forecast and outcome", label: "Outcome", icon: "history", component: OutcomePanel },

  { id: "book", title: "Book a trip", label: "Book", icon: "plus", component: BookingPanel, lasting: true },

  { id: "import", title: "Import", icon: "upload", component: ImportPanel, companion: DropZone, lasting: true },
  { id: "export", title: "Export", icon: "download", component: ExportPanel, role: "viewer" },
  { id: "queries", title: "Query console", label: "Queries", icon: "code", component: QueryConsole, wide: true },
  { id: "monitor", title: "Plan monitor", label: "Monitor", icon: "boxes", component: MonitorPanel, wide: true },

  { id: "keys", title: "Keys", icon: "key", component: KeysPanel, role: "admin", lasting: true },
];

const RANKS: unknown[] = ["viewer", "operator", "admin"];

export const panelsFor = ({ role }: Session) =>
  PANELS.filter((panel) => RANKS.indexOf(panel.role ?? "operator") <= RANKS.indexOf(role));
