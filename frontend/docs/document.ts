/** As much of OpenAPI as the server's own document uses. */

export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema | boolean;
  prefixItems?: Schema[];
  oneOf?: Schema[];
  anyOf?: Schema[];
}

export interface Parameter {
  name: string;
  in: "path" | "query";
  required: boolean;
  description?: string;
  schema: Schema;
}

export type Content = Record<string, { schema?: Schema }>;

export interface Operation {
  method: string;
  path: string;
  operationId: string;
  tags: string[];
  summary: string;
  description: string;
  parameters?: Parameter[];
  requestBody?: { content: Content };
  responses: Record<string, { $ref?: string; description?: string; content?: Content }>;
}

export interface SocketMessage {
  name: string;
  from: "client" | "server";
  summary: string;
  description?: string;
  payload?: Schema;
  acknowledgement?: Schema;
}

export interface ApiDocument {
  info: { version: string; description: string };
  tags: { name: string; description: string }[];
  paths: Record<string, Record<string, Omit<Operation, "method" | "path">>>;
  "x-socket-messages": SocketMessage[];
  components: { schemas: Record<string, Schema>; responses: Operation["responses"] };
}

export const nameOf = ({ $ref }: { $ref?: string }) => $ref?.split("/").at(-1);

export function operationsOf({ paths }: ApiDocument): Operation[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
  );
}

export function resolve(schema: Schema, { components }: ApiDocument): Schema {
  return { ...components.schemas[nameOf(schema) ?? ""], ...schema };
}

/** `Position[]`, `"left" | "right"`, `integer`. */
export function typeOf(schema: Schema): string {
  const { type = "any", items, prefixItems } = schema;
  const values = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  const choices = values?.map((value) => JSON.stringify(value)) ?? (schema.oneOf ?? schema.anyOf)?.map(typeOf);
  if (choices) return [...new Set(choices)].join(" | ");
  if (prefixItems) return `[${prefixItems.map(typeOf).join(", ")}]`;
  if (typeof items === "object") return `${typeOf(items).replace(/^.* \| .*$/, "($&)")}[]`;
  return nameOf(schema) ?? [type].flat().join(" | ");
}
