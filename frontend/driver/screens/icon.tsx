import type { Step } from "../drive/guidance.ts";

const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const SPEAKER = "M4 9.5v5h3.5L12 19V5L7.5 9.5z";
const PATHS = {
  accident: "M12 3l1.8 5.2L19 6l-2.4 5 4.4 3-5.3.7.3 5.3-4-3.5L8 20l.3-5.3L3 14l4.4-3L5 6l5.2 2.2z",
  address: "M4 11l8-7 8 7M6 9.5V20h12V9.5M10 20v-5h4v5",
  back: "M19 12H5M11 6l-6 6 6 6",
  break: "M4 9h12v6a5 5 0 0 1-5 5H9a5 5 0 0 1-5-5zM16 10h2a2.5 2.5 0 0 1 0 6h-2M8 3v3M12 3v3",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${CIRCLE}M12 7.5V12l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  closed: `${CIRCLE}M7.5 12h9`,
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  go: "M12 3l7.5 17-7.5-4-7.5 4z",
  hazard: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.1",
  jam: "M4 13l1.5-4h9l1.5 4v5H4zM4 13h12M6.5 18v2M13.5 18v2M9 5h9.5L20 9v5",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6h.1M4.5 12h.1M4.5 18h.1",
  locate: "M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM12 2v3M12 19v3M2 12h3M19 12h3M12 11a1 1 0 1 0 0 2 1 1 0 0 0 0-2z",
  map: "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14",
  menu: "M4 7h16M4 12h16M4 17h16",
  moon: "M20 14.5A8 8 0 0 1 9.5 4 8 8 0 1 0 20 14.5z",
  muted: `${SPEAKER}M16.5 9.5l5 5M21.5 9.5l-5 5`,
  offline:
    "M3 3l18 18M2.5 9a15 15 0 0 1 3-2M11 5a15 15 0 0 1 10.5 4M6 12.5a10 10 0 0 1 4-2M9 16a5 5 0 0 1 6 0M12 19.5v.1",
  pause: "M8.5 5v14M15.5 5v14",
  place: "M12 21s-7-6-7-11a7 7 0 0 1 14 0c0 5-7 11-7 11zM12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  play: "M7 4.5v15L19 12z",
  roadworks: "M10.5 4h3L18 20H6zM3 20h18M8.8 10h6.4M7.4 15h9.2",
  route:
    "M6 17a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM18 3a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM8 19h8a3.5 3.5 0 0 0 0-7H8a3.5 3.5 0 0 1 0-7h8",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM20 20l-4-4",
  share: "M12 15V3M8 7l4-4 4 4M5 12v8h14v-8",
  street: "M4 20 8 4M20 20 16 4M12 20v-3M12 13.5v-3M12 7V4",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6 19 19M5 19l1.4-1.4M17.6 6.4 19 5",
  turn: "M6 21v-8a4 4 0 0 1 4-4h10M15 4l5 5-5 5",
  voice: `${SPEAKER}M15.5 9a4 4 0 0 1 0 6M18.5 6a8 8 0 0 1 0 12`,
};
export type IconName = keyof typeof PATHS;

/** `turn` is in degrees, clockwise. */
export function Icon({ name, turn }: { name: IconName; turn?: number }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} transform={turn ? `rotate(${turn} 12 12)` : undefined} />
    </svg>
  );
}

/** Each is drawn for a turn to the right, or for traffic that keeps right. The second path is the road not taken. */
const MANOEUVRES = {
  straight: ["M12 21V4M7 9l5-5 5 5"],
  slight: ["M8 21v-6.5a4 4 0 0 1 1.2-2.8L17 4M10 4h7v7"],
  turn: [PATHS.turn],
  sharp: ["M6 21V6.5a2 2 0 0 1 3.4-1.4L19 15M19 8v7h-7"],
  uturn: ["M18 21V9a5 5 0 0 0-10 0v8M3.5 13 8 17.5l4.5-4.5"],
  fork: ["M11 21v-6.5a4 4 0 0 1 1.2-2.8L20 4M14 4h6v6", "M11 14.5 3.5 5"],
  ramp: ["M8 21v-3.5a4 4 0 0 1 1.2-2.8L19 5M13 5h6v6", "M8 18V3"],
  merge: ["M5 21v-1a5 5 0 0 1 1.5-3.5l5-5A5 5 0 0 0 13 8V3M9 7l4-4 4 4", "M13 8v13"],
  roundabout: ["M12 22.5V19a5.5 5.5 0 0 0 0-11V1.5M9 4.5l3-3 3 3", "M12 8a5.5 5.5 0 0 0 0 11"],
  arrive: ["M6 21V4M6 5h13l-3 4 3 4H6"],
};

function shapeOf({ type, modifier = "straight" }: Step): keyof typeof MANOEUVRES {
  if (type === "arrive") return "arrive";
  if (type === "roundabout" || type === "rotary") return "roundabout";
  if (modifier === "uturn") return "uturn";
  if (type === "depart" || modifier === "straight") return "straight";
  if (type === "fork" || type === "merge") return type;
  if (type === "off ramp") return "ramp";
  return modifier.startsWith("slight") ? "slight" : modifier.startsWith("sharp") ? "sharp" : "turn";
}

export function ManoeuvreIcon({ step, keepsLeft }: { step: Step; keepsLeft: boolean }) {
  const shape = shapeOf(step);
  const [taken, other] = MANOEUVRES[shape];
  const goesRound = shape === "roundabout" || shape === "uturn";
  const mirrored = goesRound ? keepsLeft : shape !== "arrive" && step.modifier?.endsWith("left");
  return (
    <svg class="icon manoeuvre" viewBox="0 0 24 24" aria-hidden="true">
      <g transform={mirrored ? "matrix(-1 0 0 1 24 0)" : undefined}>
        {other && <path d={other} opacity="0.4" />}
        <path d={taken} />
      </g>
      {shape === "roundabout" && (
        <text x="12" y="16.2">
          {step.exit}
        </text>
      )}
    </svg>
  );
}
