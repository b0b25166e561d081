import { useEffect, useState } from "preact/hooks";
import type { Fix } from "../../../routing/tracking/tracker.ts";

export interface Gps {
  /** The latest, which stays through a loss of signal. */
  fix?: Fix;
  trouble?: "locating" | "insecure" | "denied" | "unavailable";
}

/** A browser gives null or NaN for what it does not know, and some give a negative number. */
const known = (value: number | null) => (value !== null && value >= 0 ? value : undefined);

/** Fixes are dated as they come, by `now`, because their own timestamps are by the satellites on some phones. */
export function useGps(now: () => number, onFix: (fix: Fix | undefined) => void): Gps {
  const [gps, setGps] = useState<Gps>({ trouble: isSecureContext ? "locating" : "insecure" });

  useEffect(() => {
    if (!isSecureContext) return;
    const watch = navigator.geolocation.watchPosition(
      ({ coords }) => {
        const fix: Fix = {
          at: now(),
          position: [coords.longitude, coords.latitude],
          accuracyM: known(coords.accuracy),
          speedMs: known(coords.speed),
          heading: known(coords.heading),
        };
        onFix(fix);
        setGps({ fix });
      },
      ({ code, PERMISSION_DENIED }) => {
        onFix(undefined);
        setGps(({ fix }) => (code === PERMISSION_DENIED ? { trouble: "denied" } : { fix, trouble: "unavailable" }));
      },
      { enableHighAccuracy: true, maximumAge: 0 },
    );
    return () => navigator.geolocation.clearWatch(watch);
  }, []);

  return gps;
}
