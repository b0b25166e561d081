import { Problem, ProblemDetails } from "../../protocol/problem.ts";

/** A line for each status, with its codes. */
function errorCodes(): string {
  const problems = ProblemDetails.shape.code.options.map((code) => new Problem(code, "").toJSON());
  const codesOf = (wanted: number) => problems.flatMap(({ status, code }) => (status === wanted ? `\`${code}\`` : []));
  const statuses = new Set(problems.map(({ status }) => status));
  return [...statuses].map((status) => `- ${status}: ${codesOf(status).join(", ")}`).join("\n");
}

/** Markdown. The page `/docs` knows its headings, paragraphs, lists and code, and no more. */
export const INTRODUCTION = `Book a trip with \`POST /v1/trips\`, ask about a road with \`GET /v1/occupancy/timeline\`, \
and report a change of plan with \`POST /v1/trips/{id}/reports\`. A position is \`[lon, lat]\`. A time is read as \
RFC 3339 with an offset or as Unix milliseconds, and is written in UTC. An unknown field is refused. A 2xx means that \
the write is committed. The package's \`forelane/client\` has typed calls, retries and subscriptions.

## Keys

Send \`Authorization: Bearer KEY\`. A caller on the server's own machine needs none, unless the server listens on \
another address or is behind a proxy. The server then prints an administrator's key at its first start, which makes \
others with \`POST /v1/keys\`. Each operation names the roles that may call it.

- \`operator\`: everything but keys, backups, the clock and the forecast's settings
- \`viewer\`: the map and counts, and no trip
- \`fleet\`, \`driver\`: routes, and their own trips
- \`osrm\`, \`tiles\`, \`tracker\`, \`detector\`: one service each. Only these may stand in a URL, as \`/k/KEY/…\`
- \`trip\`, \`phone\`: the token that comes with a booking, and that of a paired phone

## Errors

A refusal is \`application/problem+json\`, with a stable \`code\` and a \`detail\` that names the field and the cause. \
A 4xx has changed nothing. After a 503 or a lost connection a write may have been stored: give trips an \`id\` and \
reports a \`seq\`, and sending them again has one effect.

${errorCodes()}

## Subscriptions

They are served by socket.io 4, at the same address. \`x-socket-messages\` describes each message.

\`\`\`js
const socket = io(url, { auth: { key } });
socket.emit("subscribe", { road: "Parkgatan" }, console.log); // { subscription } or { error }
socket.on("events", ({ cursor, events }) => console.log(events));
\`\`\`

An \`insert\` is a row with a lifetime, such as a road's count. A \`retract\` moves its end to \`newEnd\`, and deletes \
it if that is its start. A \`cti\` says that nothing before its time will change. After a lost connection, subscribe \
again with the last \`cursor\` as \`after\`.

## Moving from OSRM

Change the base URL to this server's, or to \`/k/KEY\` with a key of the role \`osrm\`. The services are \`route\`, \
\`nearest\`, \`table\` and \`match\`; there is no \`trip\` or \`tile\`, and no walking or cycling. Times follow the \
forecast, and \`depart_at\` asks about another time. They book nothing: only \`POST /v1/trips\` does.`;
