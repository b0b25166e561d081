/** OpenAPI has no form for sockets, so their messages are an extension of the document. */
import { z } from "zod";
import { Publish, RowsTaken } from "../../protocol/catalog.ts";
import { Acknowledgement, EventsMessage, Subscribe, Unsubscribe } from "../../protocol/events.ts";
import { StreamRequest } from "../../protocol/queries.ts";
import { Trip } from "../../protocol/trips.ts";
import { View } from "../../protocol/view.ts";
import { RULES } from "../access/rules.ts";
import type { Components } from "./components.ts";

type Message = [name: string, summary: string, payload?: z.ZodType, acknowledgement?: z.ZodType];

const FROM_CLIENT: Message[] = [
  ["subscribe", "Follow a road, a segment, a trip or a query", Subscribe, Acknowledgement],
  ["unsubscribe", "End a subscription", Unsubscribe, Acknowledgement],
  ["ask", "Follow a query without registering it", StreamRequest, Acknowledgement],
  ["publish", "Add, correct or delete a stream's or a table's rows", Publish, RowsTaken],
  ["view", "Say what a map looks at, to get its frames; null ends it", View],
];

const FROM_SERVER: Message[] = [
  ["events", "What has changed in a subscription's rows", EventsMessage],
  ["trip", "A trip's new revision, to its driver", Trip],
  ["shift", "A trip of a paired phone's vehicle has changed", z.object({ trip: z.string() })],
  ["frame", "A view's changes, as a header and packed bytes, to be acknowledged"],
  ["view-failed", "A view cannot be shown at present"],
];

/** `subscribe` has a rule for each kind of topic, and the other messages have one each. */
function rolesOf(name: string): string {
  const rules = [...RULES].filter(([action]) => `${action} `.startsWith(`socket ${name} `));
  const lines = rules.map(([action, { roles }]) => {
    const topic = action.split(" ").at(2)?.replace("road", "road or segment");
    const all = ["admin", ...roles.filter((role) => role !== "nobody")];
    return `Roles${topic ? ` for a ${topic}` : ""}: ${all.join(", ")}.`;
  });
  return lines.sort().join(" ");
}

export function socketMessages(components: Components) {
  const described = (from: "client" | "server", [name, summary, payload, acknowledgement]: Message) => ({
    name,
    from,
    summary,
    description: from === "client" ? rolesOf(name) : undefined,
    payload: payload && components.schemaOf(payload, from === "client" ? "input" : "output"),
    acknowledgement: acknowledgement && components.schemaOf(acknowledgement, "output"),
  });
  return [...FROM_CLIENT.map((one) => described("client", one)), ...FROM_SERVER.map((one) => described("server", one))];
}
