/** The parts that every panel is built from. Their colours and sizes are the variables of `tokens.css`. */
export { Badge, CertaintyBadge, Tally } from "./badge.tsx";
export { Button, IconButton } from "./button.tsx";
export { Card, Row } from "./card.tsx";
export { Check, Field, TimeField } from "./field.tsx";
export { Icon, type IconName } from "./icon.tsx";
export { List, ListRow } from "./list.tsx";
export { Popover } from "./popover.tsx";
export { Stat, Stats } from "./stat.tsx";
export { Answered, Empty, Failed, Loading, Notice } from "./states.tsx";
export { Switch, Tabs } from "./tabs.tsx";
export { TimeChart, type Series } from "./time-chart.tsx";
