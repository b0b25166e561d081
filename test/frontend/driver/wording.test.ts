import { expect, test } from "vitest";
import { newsOf } from "../../../frontend/driver/drive/news.ts";
import { localeOf, WORDINGS } from "../../../frontend/driver/wording/locale.ts";

const plain = (text) => text.replace(/\s/g, " ");

test.each(Object.keys(WORDINGS))("each phrase in %s takes the values that it takes in English", (language) => {
  const valuesOf = (wording) => Object.entries(wording).map(([key, text]) => [key, text.match(/\{\w+\}/g)?.sort()]);
  expect(valuesOf(WORDINGS[language])).toEqual(valuesOf(WORDINGS.en));
});

test.each([
  ["en-IE", 124, "120 m"],
  ["en-IE", 990, "1 km"],
  ["de-CH", 23_400, "23 km"],
  ["pt-PT", 1260, "1,3 km"],
  ["en-US", 124, "400 ft"],
  ["es-US", 4000, "2.5 mi"],
  ["en-GB", 124, "140 yd"],
  ["en_GB@posix", 4000, "2.5 mi"],
])("%s writes %d m as %s", (tag, metres, text) => {
  expect(plain(localeOf([tag]).distance(metres))).toBe(text);
});

test("steps follow the phone's first language, and the app's words the first that it has", () => {
  expect(localeOf(["fi-FI-u-ca-gregory", "sv"])).toMatchObject({ tag: "fi-FI", language: "sv" });
  expect(localeOf(["C"])).toMatchObject({ tag: "en", language: "en" });
});

test("a value is put into a phrase as text", () => {
  expect(localeOf(["en"]).say("via", { road: "$& {road}" })).toBe("via $& {road}");
});

test.each([
  [
    { reason: "incident", advice: { rerouted: true, savedS: 240, laterS: 60 } },
    "closed",
    "Closure ahead; 4 min faster",
  ],
  [{ reason: "incident", advice: { rerouted: true, laterS: 120 } }, "closed", "Closure ahead; new route; 2 min later"],
  [{ reason: "incident", advice: { rerouted: false, laterS: 90 } }, "lanes", "Incident ahead; 2 min later"],
  [{ reason: "forecast", advice: { rerouted: false, laterS: 3900 } }, undefined, "Traffic ahead; 1 hr 5 min later"],
  [{ reason: "forecast", advice: { rerouted: false, laterS: -180 } }, undefined, "The road has cleared; 3 min earlier"],
  [{ reason: "forecast", advice: { rerouted: false, laterS: 20 } }, undefined, undefined],
  [{ reason: "off-route", blockedBy: "works" }, undefined, "Closure ahead; no better way round"],
])("the news of %j", (trip, effect, text) => {
  expect(newsOf(trip, effect, localeOf(["en-US"]))).toBe(text);
});
