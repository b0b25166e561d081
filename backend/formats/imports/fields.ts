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

const MINUTES = "(time|duration)?(m|mins?|minutes|s|secs?|seconds|h|hours)?";
const WINDOW = "(time|delivery)?window|tw|slot";

/** The same for a dispatcher's sheet, which has a row for each stop. */
export const STOP_HEADINGS = {
  round: [
    "(round|tour|run|runda|tur|tournee|ronda|giro|volta)(id|no|nr|number|name)?",
    "(route|rutt|rota|ruta|trip)(id|no|nr|number|name)?",
  ],
  vehicle: [
    "(vehicle|van|truck|lorry|car|unit)(id|no|nr|number|name)?|fahrzeug|fordon|bil|veiculo|viatura|vehiculo|vehicule|veicolo|furgone|mezzo|carrinha|furgoneta",
    "plate|licen[cs]eplate|reg(istration)?(no)?|targa|matricula|kennzeichen|immatriculation",
    "(driver|courier)(id|name)?|fahrer|forare|motorista|chauffeur|autista|conductor",
  ],
  order: [
    "(stop|drop|visit)?(seq|sequence)(no|nr|number)?|(stop|drop|visit)(order|no|nr|number)|reihenfolge|ordning|sequenza|sequencia|secuencia|ordem|orden|ordre",
    "order|ordine",
    "stopp?|drop|no|nr|pos|tappa|fermata|paragem|parada",
  ],
  name: [
    "(stop|customer|client|recipient|place|company)name",
    "name|namn|nome|nombre|nom",
    "customer|client|cliente|recipient|consignee|company|kunde?|mottagare|empfanger|destinatario|destinataire",
  ],
  reference: [
    "(order|job|delivery|parcel|shipment|consignment|tracking)(id|no|nr|number|ref)",
    "ref|reference|referenz|referencia|riferimento|auftrag(snummer|snr)?|commande|pedido|encomenda|spedizione",
    "(stop)?(id|ref)",
  ],
  address: [
    "(delivery|stop|customer|full|street|shipping|shipto|liefer|leverans|gatu)?(add?ress?e?|addr)(line)?1?|morada|endereco|direccion|indirizzo|anschrift",
    "street(name)?|strasse|straße|gata|rua|calle|rue",
    "location|place|where|destination",
  ],
  house: ["(house|street|door)(no|nr|number)|hausn(umme)?r|(numero|n)?civico|(numero|no?)?(de|da)?porta"],
  postcode: ["post(al)?code|zip(code)?|plz|postn(umme)?r|codigopostal|codepostal|cap|cp"],
  city: ["city|town|(post)?ort|stadt?|cidade|localidade|ciudad|ville|citta|comune|localita"],
  lat: HEADINGS.lat,
  lon: HEADINGS.lon,
  position: ["position|point|coordinates|coords|latlon|latlng|lonlat|gps|wkt"],
  depot: ["(depot|warehouse|depa|deposito|magazzino|armazem|almacen)(address)?|startaddress"],
  dwell: [
    `(dwell|service|unload|unloading|onsite|timeonsite|stay)${MINUTES}|stop(time|duration|mins?|minutes)|stopptid|standzeit|aufenthalt|sosta${MINUTES}`,
    `duration${MINUTES}|mins?|minutes|dauer|duracao|duracion|duree|durata`,
  ],
  window: [
    `${WINDOW}|timeslot|zeitfenster|tidsfonster|(janela|ventana|franja)(horaria)?|creneau(horaire)?|(fascia|finestra)(oraria)?`,
    "(delivery)?time|when|hours|tid|zeit|uhrzeit|hora|horario|heure|ora|orario",
  ],
  not_before: [
    `notbefore|earliest(time|arrival)?|(${WINDOW})(start|from|opens?)`,
    "(time)?from(time)?|after|opens?|ready(time)?|von|ab|fran|tidigast|desde|dalle",
    "start(time)?",
  ],
  arrive_by: [
    `due(by|time|at)?|deadline|latest(time|arrival)?|(deliver|arrive)by|(${WINDOW})(end|to|closes?)`,
    "(time)?to(time)?|until|before|by|closes?|bis|till|senast|ate|hasta|alle|entro(le)?",
    "end(time)?",
  ],
  time: [`(departs?|departure|dep|leaves?)${WHEN}?|(shift|round)start|abfahrt(szeit)?|avgang|partida|salida|partenza`],
  date: ["(delivery|round)?date|datum|data|fecha", "day"],
  class: HEADINGS.class,
  height_m: ["vehicleheightm?"],
  width_m: ["vehiclewidthm?"],
  weight_t: ["vehicleweightt?"],
};

export type Field = keyof typeof HEADINGS | keyof typeof STOP_HEADINGS;
