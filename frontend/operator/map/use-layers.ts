import { useState } from "preact/hooks";
import type { Backdrop } from "../../map/road-map.ts";
import { useDesk, useUrlState } from "../desk.ts";

export const LAYERS = { vehicles: "Moving vehicles", incidents: "Incidents", tracked: "Vehicles seen by trackers" };
export type Layer = keyof typeof LAYERS;

const BACKDROP_KEY = "forelane.backdrop";

/** Leaflet throws at any other name in braces. */
export function isTileUrl(url: string): boolean {
  const hasPlaces = /\{z\}/.test(url) && /\{x\}/.test(url) && /\{-?y\}/.test(url);
  return hasPlaces && /^(https?:\/)?\/[^{}\s]+$/.test(url.replace(/\{(-y|[zxysr])\}/g, "0"));
}

/** The site that the server would have to allow for these tiles, unless it does. */
export function siteToAllow(url: string, allowed: string[] = []): string | undefined {
  const address = url.replace("//{s}.", "//any-subdomain.").replace(/\{[^}]*\}/g, "0");
  if (!URL.canParse(address, location.origin)) return url;
  const { origin } = new URL(address, location.origin);
  const covers = (site: string) => {
    const [scheme, domain] = site.split("*");
    return domain === undefined ? site === origin : origin.startsWith(scheme) && origin.endsWith(domain);
  };
  return [location.origin, ...allowed].some(covers) ? undefined : origin.replace("//any-subdomain.", "//*.");
}

function storedBackdrop(): Backdrop | undefined {
  try {
    const { url, credit } = JSON.parse(localStorage.getItem(BACKDROP_KEY) ?? "{}") as Partial<Backdrop>;
    return url && isTileUrl(url) ? { url, credit: String(credit ?? "") } : undefined;
  } catch {
    return undefined;
  }
}

export interface Layers {
  /** A viewer has none that shows single vehicles. */
  offered: Layer[];
  shows: (layer: Layer) => boolean;
  toggle: (layer: Layer) => void;
  backdrop?: Backdrop;
  /** One that was chosen, from a site that the server does not allow. It is not shown. */
  barred?: Backdrop;
  setBackdrop: (backdrop: Backdrop | undefined) => void;
}

/** The backdrop is kept in the browser and not in the URL, so that no link can make the page call another host. */
export function useLayers(): Layers {
  const [written, write] = useUrlState("hide");
  const [backdrop, setBackdrop] = useState(storedBackdrop);
  const {
    summary: { backdrops },
    operates,
  } = useDesk();
  const offered: Layer[] = operates ? (Object.keys(LAYERS) as Layer[]) : ["incidents"];
  const hidden = written?.split(",") ?? [];
  return {
    offered,
    shows: (layer) => offered.includes(layer) && !hidden.includes(layer),
    toggle: (layer) =>
      write(
        (hidden.includes(layer) ? hidden.filter((other) => other !== layer) : [...hidden, layer]).join() || undefined,
      ),
    [backdrop && siteToAllow(backdrop.url, backdrops) ? "barred" : "backdrop"]: backdrop,
    setBackdrop(chosen) {
      setBackdrop(chosen);
      try {
        localStorage.setItem(BACKDROP_KEY, JSON.stringify(chosen ?? {}));
      } catch {
        // A browser that stores nothing keeps it until the page is closed.
      }
    },
  };
}
