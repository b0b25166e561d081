import type { ComponentChildren } from "preact";
import type { MapSummary } from "../../../backend/protocol/map.ts";
import logo from "../../logo.svg";
import type { Theme } from "../../map/palette.ts";
import { Icon, IconButton } from "../kit/index.ts";

interface Props {
  summary?: MapSummary;
  theme: Theme;
  toggleTheme: () => void;
  /** Stands before the map's name. */
  page?: string;
  children?: ComponentChildren;
}

export function TopBar({ summary, theme, toggleTheme, page, children }: Props) {
  return (
    <header class="top-bar">
      <div class="brand">
        <img src={logo} alt="" />
        <h1>Forelane</h1>
        {summary && <p>{`${page ? `${page} · ` : ""}${summary.name}${summary.demo ? " · simulated drivers" : ""}`}</p>}
      </div>
      {children}
      <a class="drive-link" href="/drive/" title="The driver’s app">
        <Icon name="car" />
        <span>Drive</span>
      </a>
      <IconButton
        icon={theme === "dark" ? "sun" : "moon"}
        label={`Use the ${theme === "dark" ? "light" : "dark"} theme`}
        onClick={toggleTheme}
      />
    </header>
  );
}
