const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const SPEAKER = "M4 9.5v5h3.5L12 19V5L7.5 9.5z";

/** Strokes in a box of 24 by 24. */
const PATHS = {
  accident: "M12 3l1.8 5.2L19 6l-2.4 5 4.4 3-5.3.7.3 5.3-4-3.5L8 20l.3-5.3L3 14l4.4-3L5 6l5.2 2.2z",
  address: "M4 11l8-7 8 7M6 9.5V20h12V9.5M10 20v-5h4v5",
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.3v.2",
  back: "M19 12H5M11 6l-6 6 6 6",
  bell: "M4.5 17.5h15L18 14.5V10a6 6 0 0 0-12 0v4.5zM10 20.5h4",
  boxes: "M3 9.5h6v5H3zM15 4h6v5h-6zM15 15h6v5h-6zM9 12h3M15 6.5h-3v11h3",
  break: "M4 9h12v6a5 5 0 0 1-5 5H9a5 5 0 0 1-5-5zM16 10h2a2.5 2.5 0 0 1 0 6h-2M8 3v3M12 3v3",
  calendar: "M4 6h16v14H4zM4 10.5h16M8 3.5v4M16 3.5v4",
  car: "M4 17v-5l2-6h12l2 6v5zM4 12h16M6.5 17v2M17.5 17v2M7.5 14.5h.1M16.4 14.5h.1",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-6",
  check: "m5 12.5 4.5 4.5L19 7.5",
  clock: `${RING}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  closure: `${RING}M7.5 12h9`,
  code: "m8 7-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  cone: "M10 4h4l4.5 16h-13zM3 20h18M8.5 10h7M7 15h10",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  corridor: "M3 8h15M15 5l3 3-3 3M21 16H6M9 13l-3 3 3 3",
  crowd: "M9 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM3 20a6 6 0 0 1 12 0M16 5.2a3 3 0 0 1 0 5.6M18 14.8a6 6 0 0 1 3 5.2",
  down: "m6 9 6 6 6-6",
  download: "M12 4v11M7 10.5l5 5 5-5M4 20h16",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  expand: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  flask: "M9 3h6M10 3v6L4.5 20h15L14 9V3M7.5 15h9",
  gauge: "M5 19a9 9 0 1 1 14 0M12 14l4-5",
  go: "M12 3l7.5 17-7.5-4-7.5 4z",
  help: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.5-1.2 1-1.2 1.8M12 16.8v.2`,
  history: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5M12 8v4l3 2",
  info: `${RING}M12 11v5.5M12 7.6v.2`,
  jam: "M4 13l1.5-4h9l1.5 4v5H4zM4 13h12M6.5 18v2M13.5 18v2M9 5h9.5L20 9v5",
  key: "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.3 12.3 20 3.5M16.5 7l3 3",
  layers: "m12 4 9 5-9 5-9-5zM3 14.5l9 5 9-5",
  left: "m15 6-6 6 6 6",
  link: "M10 14a4 4 0 0 0 5.7 0l3-3A4 4 0 0 0 13 5.3l-1 1M14 10a4 4 0 0 0-5.7 0l-3 3a4 4 0 0 0 5.7 5.7l1-1",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6h.1M4.5 12h.1M4.5 18h.1",
  map: "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14",
  menu: "M4 7h16M4 12h16M4 17h16",
  minus: "M5 12h14",
  moon: "M20 14.5A8 8 0 0 1 9.5 4 8 8 0 1 0 20 14.5z",
  muted: `${SPEAKER}M16.5 9.5l5 5M21.5 9.5l-5 5`,
  next: "m6 6 8 6-8 6zM18 6v12",
  offline: "M3 3l18 18M5 12a10 10 0 0 1 4-2.3M13.5 9.3A10 10 0 0 1 19 12M8.5 15.5a5 5 0 0 1 5-1M12 19v.2",
  pause: "M8 5v14M16 5v14",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5a7.5 6 0 0 1 15 0",
  pin: "M12 21s-7-6.2-7-11a7 7 0 0 1 14 0c0 4.8-7 11-7 11zM12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  play: "M8 5v14l11-7z",
  plus: "M12 5v14M5 12h14",
  polygon: "m5 8 8-4 7 6-3 10-11-2z",
  previous: "m18 6-8 6 8 6zM6 6v12",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  right: "m9 6 6 6-6 6",
  road: "M8 4 4 20M16 4l4 16M12 5v2M12 11v2M12 17v2",
  route: "M6 16a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM18 4a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM8 18h7a3 3 0 0 0 0-6H9a3 3 0 0 1 0-6h7",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM20 20l-4-4",
  share: "M12 15V3M8 7l4-4 4 4M5 12v8h14v-8",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6 19 19M5 19l1.4-1.4M17.6 6.4 19 5",
  target: "M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM12 2v4M12 18v4M2 12h4M18 12h4",
  trash: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  turn: "M6 21v-8a4 4 0 0 1 4-4h10M15 4l5 5-5 5",
  up: "m6 15 6-6 6 6",
  upload: "M12 16V5M7 9.5l5-5 5 5M4 20h16",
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
