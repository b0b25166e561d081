import { useEffect, useState } from "preact/hooks";
import type { Incident } from "../../../backend/protocol/incidents.ts";
import type { Trip } from "../../../backend/protocol/trips.ts";
import { get } from "../../api/requests.ts";
import { speak } from "../device/voice.ts";
import { newsOf } from "../drive/news.ts";
import type { Session } from "../drive/session.ts";
import { inOneLanguage, locale, say, sayFailure } from "../wording/phone-locale.ts";

/** A driver may not be able to look at once. */
const SHOWN_MS = 12_000;

async function effectOf({ advice }: Trip): Promise<Incident["effect"] | undefined> {
  if (advice?.incident === undefined) return undefined;
  const incident = await get<Incident>(`/v1/incidents/${encodeURIComponent(advice.incident)}`).catch(() => undefined);
  return incident?.effect;
}

/** Draws the page again when the session changes, and holds the last thing that it had to tell. */
export function useSession(
  session: Session,
  muted: boolean,
): [toast: string | undefined, show: (text?: string) => void] {
  const [, redraw] = useState({});
  const [toast, setToast] = useState<{ text?: string }>({});
  const show = (text?: string) => setToast({ text });

  session.listener = {
    onChange: () => redraw({}),
    onRefused: (refusal) => show(sayFailure(refusal)),
    onEnded: () => show(say("tripEnded")),
    onNews(news) {
      if (toast.text !== say(news) && !muted) speak(say(news), inOneLanguage ? locale.tag : locale.language);
      show(say(news));
    },
    onAdvice: (trip) =>
      void effectOf(trip).then((effect) => {
        const news = newsOf(trip, effect, locale);
        if (news) show(news);
        if (news && !muted) speak(news, inOneLanguage ? locale.tag : locale.language);
      }),
  };
  useEffect(() => {
    if (session.access.unpaired) show(say("unpaired"));
  }, [session.access.unpaired]);
  useEffect(() => {
    if (!toast.text) return;
    const timer = setTimeout(show, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  return [toast.text, show];
}
