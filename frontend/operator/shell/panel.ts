import type { ComponentType } from "preact";
import type { Selection } from "../desk.ts";
import type { IconName } from "../../icon.tsx";

export interface Panel {
  /** As it stands in the URL. */
  id: string;
  /** The shell writes it above the component, as the `h2` and the name of the panel's region. */
  title: string;
  /** For the rail, where about nine letters fit. Default: the title. */
  label?: string;
  icon: IconName;
  component: ComponentType;
  /** The least role that has it. Default: `operator`. */
  role?: "viewer" | "operator" | "admin";
  /** It opens in the dock under the map, and not at the side. */
  wide?: boolean;

  /** Selecting one of these opens it. */
  shows?: (keyof Selection)[];
  /** While it is open at the side, it shows these itself, and selecting one opens no other panel. */
  keeps?: (keyof Selection)[];
  /** Once opened it stays mounted, with its state and overlays, while another panel is shown. */
  lasting?: boolean;
  /** Always mounted, beside the panel's button in the rail: for a `Tally`, or to listen for a dropped file. */
  companion?: ComponentType;
}
