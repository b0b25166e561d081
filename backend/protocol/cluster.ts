import { z } from "zod";

export const ClusterNode = z.object({
  id: z.string().describe("A new one each time that the node starts"),
  url: z.string().describe("Where it listens"),
  version: z.string(),
  position: z.number().describe("How far it has followed the log"),
  holder: z.boolean().describe("It does the work that must happen once"),
});

export const ClusterState = z.object({
  name: z.string(),
  node: z.string().describe("The node that answers"),
  nodes: z.array(ClusterNode).describe("Those that it has heard from in the last seconds, itself first"),
  stream: z
    .object({
      name: z.string(),
      leader: z.string().describe("The name of a NATS server"),
      currentReplicas: z.number(),
      first: z.number().describe("The first position that it holds"),
      last: z.number(),
    })
    .optional()
    .describe("Absent while this node cannot reach its leader"),
  history: z.number().describe("The position up to which PostgreSQL is known to hold the log"),
});
export type ClusterState = z.infer<typeof ClusterState>;
