import { z } from "zod";
import { ProblemDetails } from "../protocol/problem.ts";
import type { Endpoint } from "./endpoint.ts";

function schemaOf(schema: z.ZodType, io: "input" | "output") {
  return { ...z.toJSONSchema(schema, { io }), $schema: undefined };
}

const PATH_PARAMETER = /:(\w+)/g;

function parametersOf({ path, params, query }: Endpoint) {
  const inPath = (params && schemaOf(params, "input").properties) ?? {};
  const { properties = {}, required = [] } = query ? schemaOf(query, "input") : {};
  return [
    ...[...path.matchAll(PATH_PARAMETER)].map(([, name = ""]) => ({
      name,
      in: "path",
      required: true,
      schema: inPath[name] ?? { type: "string" },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
  ];
}

function contentOf(body: z.ZodType, { upload }: Endpoint) {
  if (upload === "bytes" || upload === "stream")
    return { "application/octet-stream": { schema: { type: "string", format: "binary" } } };
  return { "application/json": { schema: schemaOf(body, "input") } };
}

function operationOf(endpoint: Endpoint) {
  const { summary, body, answer, creates, produces } = endpoint;
  const content = produces
    ? Object.fromEntries(produces.map((type) => [type, {}]))
    : { "application/json": { schema: schemaOf(answer, "output") } };
  return {
    summary,
    parameters: parametersOf(endpoint),
    requestBody: body && { required: true, content: contentOf(body, endpoint) },
    responses: {
      200: { description: creates ? "It was there already" : "The answer", content },
      ...(creates && { 201: { description: "It was made, and is stored", content } }),
      default: { $ref: "#/components/responses/Problem" },
    },
  };
}

export function openApiDocument(endpoints: readonly Endpoint[], version: string) {
  const paths: Record<string, object> = {};
  for (const endpoint of endpoints) {
    const path = endpoint.path.replace(PATH_PARAMETER, "{$1}");
    paths[path] = { ...paths[path], [endpoint.method]: operationOf(endpoint) };
  }
  const content = { "application/problem+json": { schema: schemaOf(ProblemDetails, "output") } };
  return {
    openapi: "3.1.0",
    info: { title: "Forelane", version, license: { name: "MIT", identifier: "MIT" } },
    paths,
    components: { responses: { Problem: { description: "A refusal, which changed nothing", content } } },
  };
}
