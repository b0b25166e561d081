import { createHash, randomBytes } from "node:crypto";

export const random = (prefix: string) => prefix + randomBytes(32).toString("base64url");
export const digestOf = (secret: string) => createHash("sha256").update(secret).digest("base64url");
