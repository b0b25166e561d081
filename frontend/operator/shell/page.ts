import type { Desk } from "../desk.ts";

/** What the dashboard and the fleet page are given, once the map has loaded. */
export interface PageProps extends Pick<
  Desk,
  "session" | "summary" | "network" | "socket" | "theme" | "connected" | "clock" | "time"
> {
  toggleTheme: () => void;
}
