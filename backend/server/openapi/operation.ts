import type { z } from "zod";
import type { Endpoint } from "../endpoint.ts";
import { jsonSchemaOf, type Components } from "./components.ts";

export const PATH_PARAMETER = /:(\w+)/g;
export const REFUSAL = { default: { $ref: "#/components/responses/Problem" } };

export function parametersOf(
  { path, params, query }: Pick<Endpoint, "path" | "params" | "query">,
  components: Components,
) {
  const inPath = (params && jsonSchemaOf(params, "input").properties) ?? {};
  const { properties = {}, required = [] } = query ? jsonSchemaOf(query, "input") : {};
  const described = (schema: z.core.JSONSchema._JSONSchema) => ({
    description: typeof schema === "object" ? schema.description : undefined,
    schema: components.share(schema),
  });
  return [
    ...[...path.matchAll(PATH_PARAMETER)].map(([, name = ""]) => ({
      name,
      in: "path",
      required: true,
      ...described(inPath[name] ?? { type: "string" }),
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      ...described(schema),
    })),
  ];
}

function requestBodyOf({ body, upload }: Endpoint, components: Components) {
  if (!body) return undefined;
  if (upload === "bytes" || upload === "stream")
    return {
      required: true,
      content: { "application/octet-stream": { schema: { type: "string", format: "binary" } } },
    };
  const content = { "application/json": { schema: components.schemaOf(body, "input") } };
  return { required: !body.safeParse(undefined).success, content };
}

export function operationOf(endpoint: Endpoint, components: Components) {
  const { summary, answer, creates, produces } = endpoint;
  const content = produces
    ? Object.fromEntries(produces.map((type) => [type, {}]))
    : { "application/json": { schema: components.schemaOf(answer, "output") } };
  const headers = { Location: { description: "Where it can be read", schema: { type: "string" } } };
  return {
    summary,
    parameters: parametersOf(endpoint, components),
    requestBody: requestBodyOf(endpoint, components),
    responses: {
      200: { description: creates ? "It was there already" : "The answer", content },
      ...(creates && { 201: { description: "It was made, and is stored", headers, content } }),
      ...REFUSAL,
    },
  };
}
