/** The bytes of TraCI, SUMO's remote control, for the few commands that the benchmark needs. All is big-endian. */
const [INTEGER, DOUBLE, STRING, STRINGS, COMPOUND] = [0x09, 0x0b, 0x0c, 0x0e, 0x0f];
const [STEP, CLOSE, GET_VEHICLE, GET_SIMULATION, SET_VEHICLE, SET_ROUTE] = [0x02, 0x7f, 0xa4, 0xab, 0xc4, 0xc6];

function number(size, write, value) {
  const bytes = Buffer.alloc(size);
  bytes[write](value);
  return bytes;
}
const int = (value) => number(4, "writeInt32BE", value);
const text = (value) => Buffer.concat([int(Buffer.byteLength(value)), Buffer.from(value)]);
const typed = (type, ...parts) => Buffer.concat([Buffer.of(type), ...parts]);
const texts = (values) => typed(STRINGS, int(values.length), ...values.map(text));

/** A length counts itself. One that does not fit a byte is written as a zero and four more bytes. */
function command(code, ...parts) {
  const body = typed(code, ...parts);
  const length = body.length < 255 ? [Buffer.of(body.length + 1)] : [Buffer.of(0), int(body.length + 5)];
  return Buffer.concat([...length, body]);
}
const about = (code, variable, id, ...value) => command(code, Buffer.of(variable), text(id), ...value);

export const commands = {
  stepTo: (seconds) => command(STEP, number(8, "writeDoubleBE", seconds)),
  close: () => command(CLOSE),
  /** The vehicles that arrived during the last `stepTo`. */
  arrivals: () => about(GET_SIMULATION, 0x7a, ""),
  /** Empty while the vehicle waits to enter or is being teleported. */
  edgeOf: (id) => about(GET_VEHICLE, 0x50, id),
  metresAlong: (id) => about(GET_VEHICLE, 0x56, id),
  setRoute: (id, edges) => about(SET_VEHICLE, 0x57, id, texts(edges)),
  addRoute: (id, edges) => about(SET_ROUTE, 0x80, id, texts(edges)),
  /** On the route that has the vehicle's id. */
  addVehicle({ id, depart, departLane, departPos, departSpeed, arrivalPos }) {
    const [leaving, arriving] = [
      [depart, departLane, departPos, departSpeed],
      ["current", arrivalPos, "current"],
    ];
    const [zonesAndLine, seatsAndRiders] = [
      ["", "", ""],
      [0, 0],
    ];
    const fields = [
      ...[id, "DEFAULT_VEHTYPE", ...leaving, ...arriving, ...zonesAndLine].map((one) => typed(STRING, text(`${one}`))),
      ...seatsAndRiders.map((count) => typed(INTEGER, int(count))),
    ];
    return about(SET_VEHICLE, 0x85, id, typed(COMPOUND, int(fields.length), ...fields));
  },
};

export function encodeMessage(batch) {
  const body = Buffer.concat(batch);
  return Buffer.concat([int(body.length + 4), body]);
}

/** One result for each command of the batch: the value that it asked for, or `undefined`. */
export function decodeMessage(bytes) {
  let offset = 4;
  const skip = (size) => (offset += size) - size;
  const readByte = () => bytes[skip(1)];
  const readInt = () => bytes.readInt32BE(skip(4));
  const readText = (size = readInt()) => bytes.toString("utf8", skip(size), offset);
  const skipLength = () => readByte() || readInt();
  const values = {
    [DOUBLE]: () => bytes.readDoubleBE(skip(8)),
    [STRING]: () => readText(),
    [STRINGS]: () => Array.from({ length: readInt() }, () => readText()),
  };

  const results = [];
  while (offset < bytes.length) {
    skipLength();
    const [code, status, complaint] = [readByte(), readByte(), readText()];
    if (status !== 0) throw new Error(`SUMO refused command 0x${code.toString(16)}: ${complaint}`);
    // A step is followed by the number of subscriptions, of which there are none.
    if (code === STEP) readInt();
    const asked = code === GET_VEHICLE || code === GET_SIMULATION;
    if (asked) {
      // The answer repeats the code, the variable and the id.
      skipLength();
      skip(2);
      readText();
    }
    results.push(asked ? values[readByte()]() : undefined);
  }
  return results;
}
