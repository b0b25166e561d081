/** Some browsers' voices run on their maker's servers, which would then learn the route. Only the device's own speak. */
function voiceFor(tag: string): SpeechSynthesisVoice | undefined {
  const voices = speechSynthesis.getVoices().filter(({ localService }) => localService);
  const speaks = (wanted: string) => voices.find(({ lang }) => lang.replace("_", "-").startsWith(wanted));
  return speaks(tag) ?? speaks(tag.split("-")[0]) ?? voices[0];
}

export function hush(): void {
  if ("speechSynthesis" in window) speechSynthesis.cancel();
}

export function speak(text: string, tag: string): void {
  if (!("speechSynthesis" in window)) return;
  const voice = voiceFor(tag);
  if (!voice && speechSynthesis.getVoices().length > 0) return;
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { lang: tag, voice: voice ?? null }));
}

/** Safari speaks only on a page that has first spoken in answer to a tap. */
export function wakeVoice(): void {
  speak("", "en");
}
