/** The fields of trips and traces, and the headings that people give them. */

const START = "start|origin|orig|from|source|src|pickup|departure|o";
const END = "destination|dest|dst|to|end|target|dropoff|arrival|ziel|d";
const LAT = "lat|latitude|latitud|breite|breitengrad|y";
const LON = "lon|lng|long|longitude|longitud|lange|laenge|langengrad|x";
const PLACE = "(position|pos|location|point|coordinates|coords|latlon|latlng|lonlat)";
const WHEN = "(at|time|datetime|timestamp)";
const either = (a: string, b: string) => `(${a})(${b})|(${b})(${a})`;

/** For each field, patterns of headings in lower case without punctuation or units. An earlier pattern wins. */
export const HEADINGS = {
  id: ["(trip|trace|track|trajectory|journey|ride)(id|no|number)?", "id", "(order|job)(id|no|number)|ref|reference"],
  vehicle: ["(vehicle|device|taxi|car|truck|unit)(id|no|number|name)?|fahrzeug", "plate|licen[cs]eplate|registration"],
  class: ["vehicleclass", "class|vehicletype"],
  start_lat: [`${either(START, LAT)}|(${LAT})1`],
  start_lon: [`${either(START, LON)}|(${LON})1`],
  start: [`(${START})${PLACE}`, "start|origin|from|pickup"],
  destination_lat: [`${either(END, LAT)}|(${LAT})2`],
  destination_lon: [`${either(END, LON)}|(${LON})2`],
  destination: [`(${END})${PLACE}`, "destination|dest|to|end|dropoff|ziel"],
  via: ["vias?|waypoints|stops"],
  time: [
    `(departs?|departure|dep|leaves?)${WHEN}?|(start|pickup)${WHEN}|abfahrt(szeit)?`,
    "(gps|fix)time|recordedat",
    "time|timestamp|datetime|dateandtime|ts|when|zeit|uhrzeit|tid|hora|heure",
  ],
  arrive_by: ["arriveby|deadline", `(arrive|arrival)${WHEN}?|ankunft(szeit)?`],
  date: ["(depart|departure|start|pickup|trip)date", "date|datum|data|fecha"],
  policy: ["(route|routing)?policy"],
  kmh: ["kmh|speedkmh"],
  height_m: ["(vehicle)?heightm?"],
  width_m: ["(vehicle)?widthm?"],
  weight_t: ["weightt|vehicleweightt?"],
  language: ["language"],
  heading: ["heading|bearing|course"],
  lat: [`(gps|position)?(${LAT})(deg)?`],
  lon: [`(gps|position)?(${LON})(deg)?`],
  position: [`${PLACE}|wkt|geometry`],
  accuracy_m: ["(horizontal|gps)?accuracym?"],
  polyline: ["polyline"],
};
export type Field = keyof typeof HEADINGS;
