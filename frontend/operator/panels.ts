import { AttentionPanel } from "./attention/attention-panel.tsx";
import { BookingPanel } from "./booking/booking-panel.tsx";
import { CorridorsPanel } from "./corridors/corridors-panel.tsx";
import { RoadPanel } from "./road/road-panel.tsx";
import type { Panel } from "./shell/panel.ts";
import { TripPanel } from "./trip/trip-panel.tsx";

/** In the order of the rail. The first is open when the page is. */
export const PANELS: Panel[] = [
  { id: "attention", title: "Attention", icon: "gauge", component: AttentionPanel },

  { id: "road", title: "Road", icon: "road", component: RoadPanel, shows: ["segment", "road"] },
  { id: "trip", title: "Trip", icon: "route", component: TripPanel, shows: ["trip"] },
  { id: "corridors", title: "Corridors", icon: "corridor", component: CorridorsPanel, wide: true, shows: ["corridor"] },

  { id: "book", title: "Book a trip", label: "Book", icon: "plus", component: BookingPanel, lasting: true },
];
