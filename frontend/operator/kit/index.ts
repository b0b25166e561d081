/** The parts that every panel is built from. Their colours and sizes are the variables of `tokens.css`. */
export { Arriving } from "./arriving.tsx";
export { Badge, CertaintyBadge, Tally } from "./badge.tsx";
export { Button, GuardedButton, IconButton } from "./button.tsx";
export { Card, Row } from "./card.tsx";
export { Compared, Comparison } from "./comparison.tsx";
export { CopyField } from "./copy-field.tsx";
export { Check, Field, NumberField, TimeField } from "./field.tsx";
export { Icon, type IconName } from "../../icon.tsx";
export { List, ListRow } from "./list.tsx";
export { Popover } from "./popover.tsx";
export { QrCode } from "./qr-code.tsx";
export { RoadField, useRoadNames } from "./road-field.tsx";
export { Stat, Stats } from "./stat.tsx";
export { Answered, Empty, Failed, Loading, Notice, Progress } from "./states.tsx";
export { Switch, Tabs } from "./tabs.tsx";
export { TimeChart, type Series } from "./time-chart.tsx";
