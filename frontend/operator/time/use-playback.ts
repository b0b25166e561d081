import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ViewFeed } from "../../api/view-feed.ts";
import { useUrlState } from "../shell/address.ts";
import type { ChosenTime } from "./use-chosen-time.ts";

export const RATES = [1, 5, 10, 30, 60, 120, 300, 600];
const USUAL_RATE = 60;
const TICK_MS = 50;
/** A frame is asked for each time this much is played, but between once and ten times a second. */
const FRAME_MS = 3000;
/** After a wait for the store, playing goes on from where it stood. */
const LONGEST_STRIDE_MS = 1500;
/** How often the panels and the URL are told. */
const TELL_EVERY_MS = 1000;

export interface Playback {
  playing: boolean;
  rate: number;
  setRate: (rate: number) => void;
  toggle: () => void;
}

/**
 * Plays by asking for the next instant when the last has been shown, so it never runs ahead of the map. Any other
 * change of the chosen time stops it.
 */
export function usePlayback(feed: ViewFeed, { at, moment, setAt }: ChosenTime): Playback {
  const [written, write] = useUrlState("rate");
  const rate = Number(written) >= 1 && Number(written) <= 600 ? Number(written) : USUAL_RATE;
  const [playing, setPlaying] = useState(false);
  const head = useRef({ asked: at, told: at });
  const tell = (time: number, step = false) => setAt((head.current.told = time), { step });

  useLayoutEffect(() => {
    if (moment.live || at !== head.current.told) setPlaying(false);
  }, [at, moment.live]);

  useEffect(() => {
    if (!playing) return;
    let [askedAt, toldAt] = [performance.now(), performance.now()];
    const gapMs = Math.min(1000, Math.max(100, FRAME_MS / rate));
    const timer = setInterval(() => {
      const now = performance.now();
      if (feed.behind || feed.failure || now - askedAt < gapMs - TICK_MS / 2) return;
      if (now - toldAt >= TELL_EVERY_MS - TICK_MS / 2) {
        tell(head.current.asked);
        toldAt = now;
      }
      head.current.asked += Math.round(Math.min(LONGEST_STRIDE_MS, now - askedAt) * rate);
      askedAt = now;
      feed.playAt(head.current.asked);
    }, TICK_MS);
    return () => clearInterval(timer);
  }, [playing, rate]);
  useLayoutEffect(() => feed.playAt(playing ? head.current.asked : undefined), [playing]);

  return {
    playing,
    rate,
    setRate: (chosen) => write(chosen === USUAL_RATE ? undefined : String(chosen), { step: false }),
    toggle() {
      // It stops on a whole second, which is all that the page writes of a time.
      if (playing) tell(Math.floor(head.current.asked / 1000) * 1000);
      else tell((head.current.asked = at), true);
      setPlaying(!playing);
    },
  };
}
