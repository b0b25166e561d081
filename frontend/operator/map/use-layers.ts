import { useState } from "preact/hooks";
import type { Backdrop } from "../../map/road-map.ts";
import { useUrlState } from "../shell/address.ts";

export const LAYERS = { vehicles: "Moving vehicles", incidents: "Incidents", tracked: "Vehicles seen by trackers" };
export type Layer = keyof typeof LAYERS;

const BACKDROP_KEY = "forelane.backdrop";

/** Leaflet throws at any other name in braces. */
export function isTileUrl(url: string): boolean {
  const hasPlaces = /\{z\}/.test(url) && /\{x\}/.test(url) && /\{-?y\}/.test(url);
  return hasPlaces && /^(https?:\/)?\/[^{}\s]+$/.test(url.replace(/\{(-y|[zxysr])\}/g, "0"));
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
  shows: (layer: Layer) => boolean;
  toggle: (layer: Layer) => void;
  backdrop?: Backdrop;
  setBackdrop: (backdrop: Backdrop | undefined) => void;
}

/** The backdrop is kept in the browser and not in the URL, so that no link can make the page call another host. */
export function useLayers(): Layers {
  const [written, write] = useUrlState("hide");
  const [backdrop, setBackdrop] = useState(storedBackdrop);
  const hidden = written?.split(",") ?? [];
  return {
    shows: (layer) => !hidden.includes(layer),
    toggle: (layer) =>
      write(
        (hidden.includes(layer) ? hidden.filter((other) => other !== layer) : [...hidden, layer]).join() || undefined,
      ),
    backdrop,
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
