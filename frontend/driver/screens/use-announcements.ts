import { useEffect, useRef } from "preact/hooks";
import { hush, speak } from "../device/voice.ts";
import { announcementOf } from "../drive/guidance.ts";
import type { Outlook } from "../drive/outlook.ts";
import { distance, inOneLanguage, locale, say, sayStep } from "../wording/phone-locale.ts";

function sentenceOf(
  { phase, guidance, speedMs }: Outlook,
  offline: boolean,
): { key: string; text: string } | undefined {
  if (phase === "arrived") return { key: phase, text: say("arrived") };
  // With a network, the new route's first manoeuvre follows in a moment.
  if (phase === "astray" && offline) return { key: phase, text: `${say("offRoute")}. ${say("headBack")}` };
  if (phase !== "guiding" || !guidance) return undefined;
  const { key, inM } = announcementOf(guidance, speedMs);
  const text = sayStep(guidance.step);
  if (inM === undefined) return guidance.step.type === "arrive" ? undefined : { key, text };
  const far = distance(inM, "long");
  // One voice cannot speak two languages.
  return { key, text: inOneLanguage ? say("inDistance", { distance: far, step: text }) : `${far}: ${text}` };
}

/** Speaks each announcement once. */
export function useAnnouncements(outlook: Outlook | undefined, muted: boolean, offline: boolean): void {
  const said = useRef(new Set<string>());
  const sentence = outlook && sentenceOf(outlook, offline);

  useEffect(() => {
    if (!outlook || outlook.phase === "astray") said.current.clear();
    if (!sentence || said.current.has(sentence.key)) return;
    said.current.add(sentence.key);
    if (!muted) speak(sentence.text, locale.tag);
  }, [sentence?.key, outlook?.phase]);

  useEffect(() => {
    if (muted) hush();
  }, [muted]);
}
