import { BookingPanel } from "./booking/booking-panel.tsx";
import { Overview } from "./overview.tsx";
import { RoadCard } from "./road-card.tsx";
import type { Panel } from "./shell/panel.ts";

/** In the order of the rail. The first is open when the page is. */
export const PANELS: Panel[] = [
  { id: "overview", title: "Overview", icon: "gauge", component: Overview },

  { id: "road", title: "Road", icon: "road", component: RoadCard, shows: ["segment", "road"] },

  { id: "book", title: "Book a trip", label: "Book", icon: "plus", component: BookingPanel, lasting: true },
];
