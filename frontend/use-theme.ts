import { useLayoutEffect, useState } from "preact/hooks";
import type { Theme } from "./map/palette.ts";

/** Follows the system's setting until the user chooses, here or by what is `given`. */
export function useTheme(given?: Theme): [Theme, toggle: () => void] {
  const [system] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [dark, setDark] = useState(system.matches);
  const [chosen, choose] = useState<Theme>();
  const theme = given ?? chosen ?? (dark ? "dark" : "light");

  useLayoutEffect(() => {
    system.onchange = ({ matches }) => setDark(matches);
    document.documentElement.dataset.theme = theme;
  }, [system, theme]);

  return [theme, () => choose(theme === "dark" ? "light" : "dark")];
}
