import type { Step } from "../drive/guidance.ts";

/** Each is drawn for a turn to the right, or for traffic that keeps right. The second path is the road not taken. */
const MANOEUVRES = {
  straight: ["M12 21V4M7 9l5-5 5 5"],
  slight: ["M8 21v-6.5a4 4 0 0 1 1.2-2.8L17 4M10 4h7v7"],
  turn: ["M6 21v-8a4 4 0 0 1 4-4h10M15 4l5 5-5 5"],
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
