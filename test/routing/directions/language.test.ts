import { expect, test } from "vitest";
import { chooseLanguage } from "../../../routing/directions/language.ts";
import { wordingOf } from "../../../routing/directions/wording.ts";

test.each([
  [[], "en"],
  [["en-GB"], "en"],
  [["de-CH"], "de"],
  [["PT_br"], "pt-BR"],
  [["pt"], "pt-PT"],
  [["es-MX"], "es"],
  [["es-ES"], "es-ES"],
  [["zh-CN"], "zh-Hans"],
  [["nb-NO"], "no"],
  [["tlh"], "en"],
  [["constructor"], "en"],
  [["*"], "en"],
  [["gd, fr-CA;q=0.8, de;q=0.9"], "de"],
  [["de;q=0, sv;q=0.1"], "sv"],
  [["it", "de"], "it"],
  [[undefined, "de"], "de"],
  [["tlh", "de"], "de"],
])("%j gives %s", (wishes, language) => {
  expect(chooseLanguage(...wishes)).toBe(language);
});

const say = (manoeuvre, language = "en") =>
  wordingOf({ type: "turn", modifier: "left", mode: "driving", ...manoeuvre }, { language, drivingSide: "right" });

test("a manoeuvre is worded in the language", () => {
  expect(say({ name: "Hauptstraße" }, "de")).toBe("Links abbiegen auf Hauptstraße");
});

test.each(["{modifier} {way_name}", "$& $1 $$", "<b>x</b>", "O'Neil", "=1+1"])("the name %s stays text", (name) => {
  expect(say({ name })).toBe(`Turn left onto ${name}`);
  expect(say({ name, ref: "A1" })).toBe(`Turn left onto ${name} (A1)`);
});

test("exits are counted past the ten that the translations know", () => {
  expect(say({ type: "roundabout", exit: 11 })).toBe("Enter the roundabout and take the 11th exit");
  expect(say({ type: "roundabout", exit: 11 }, "de")).toContain("11. Ausfahrt");
});

test("a name is set off by a space even where the translation forgot it", () => {
  expect(say({ modifier: "slight right", name: "Rua Nova" }, "pt-PT")).toMatch(/ para Rua Nova$/);
});
