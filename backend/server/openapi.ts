import { NARROW_ROLES } from "../protocol/keys.ts";
import { ProblemDetails } from "../protocol/problem.ts";
import { SESSION_COOKIE } from "./access/gate.ts";
import { RULES } from "./access/rules.ts";
import type { Endpoint } from "./endpoint.ts";
import { Components } from "./openapi/components.ts";
import { INTRODUCTION } from "./openapi/introduction.ts";
import { operationOf, PATH_PARAMETER } from "./openapi/operation.ts";
import { osrmRoutes, plainRoutes } from "./openapi/other-routes.ts";
import { socketMessages } from "./openapi/socket-messages.ts";
import { TAGS, tagOf } from "./openapi/tags.ts";

const SECURITY_SCHEMES = {
  key: {
    type: "http",
    scheme: "bearer",
    description: "A key, or a trip's token. An operation's `x-roles` lists the roles that may call it.",
  },
  session: { type: "apiKey", in: "cookie", name: SESSION_COOKIE, description: "What `POST /v1/session` sets." },
};

/** `getTripsByIdRevisions`. It follows from the route, so it lasts as long as the route does. */
function operationIdOf(method: string, path: string): string {
  const words = path.replace(/^\/v1\/|\/v1\/:profile.*/, " ").replace(PATH_PARAMETER, "by $1");
  return method + words.replace(/[^a-z\d]+([a-z\d]?)/gi, (_, initial: string) => initial.toUpperCase());
}

function accessOf(action: string) {
  const { roles = [], trip } = RULES.get(action) ?? {};
  const keyed = Object.keys(SECURITY_SCHEMES).map((scheme) => ({ [scheme]: [] }));
  const all = ["admin", ...roles];
  if (all.includes("nobody")) return { description: "Needs no key.", security: [{}, ...keyed], "x-roles": all };
  const own = trip ? " All but admin and operator reach only their own trips." : "";
  const narrow = roles.find((role) => (NARROW_ROLES as readonly string[]).includes(role));
  const inUrl = narrow ? ` A key of the role ${narrow} may instead stand before the path, as /k/KEY.` : "";
  return { description: `Roles: ${all.join(", ")}.${own}${inUrl}`, security: keyed, "x-roles": all };
}

export function openApiDocument(endpoints: readonly Endpoint[], version: string) {
  const components = new Components();
  const paths: Record<string, object> = {};
  function add(method: string, path: string, operation: object, action = `${method.toUpperCase()} ${path}`) {
    const template = path.replace(PATH_PARAMETER, "{$1}");
    const naming = { operationId: operationIdOf(method, path), tags: [tagOf(path)] };
    paths[template] = { ...paths[template], [method]: { ...naming, ...accessOf(action), ...operation } };
  }
  for (const endpoint of endpoints) add(endpoint.method, endpoint.path, operationOf(endpoint, components));
  for (const [path, operation] of osrmRoutes(components)) add("get", path, operation, "GET osrm");
  for (const [path, operation] of plainRoutes()) add("get", path, operation);

  const problem = {
    description: "A refusal. A 4xx has changed nothing",
    headers: {
      "Retry-After": {
        description: "With a 429 or a 503: seconds to wait",
        schema: { type: "integer" },
      },
    },
    content: { "application/problem+json": { schema: components.schemaOf(ProblemDetails, "output") } },
  };
  return {
    openapi: "3.1.0",
    info: { title: "Forelane", version, description: INTRODUCTION, license: { name: "MIT", identifier: "MIT" } },
    servers: [{ url: "/" }],
    tags: TAGS.map(({ name, description }) => ({ name, description })),
    paths,
    "x-socket-messages": socketMessages(components),
    components: { schemas: components.used, responses: { Problem: problem }, securitySchemes: SECURITY_SCHEMES },
  };
}
