import { gzip } from "node:zlib";
import type { RequestHandler } from "express";

/** Below this, an answer is a packet or two either way. */
const LEAST_BYTES = 4096;

/** Gzips the larger JSON answers to GET. A page asks for them again and again, and their ids and shapes pack well. */
export const packAnswers: RequestHandler = (request, response, next) => {
  if (request.method !== "GET" || !request.acceptsEncodings("gzip")) return next();
  response.json = (answer: unknown) => {
    const text = JSON.stringify(answer) ?? "";
    if (!response.get("content-type")) response.type("json");
    if (text.length < LEAST_BYTES || response.statusCode !== 200) return response.send(text);
    gzip(text, { level: 1 }, (error, packed) => {
      if (error) response.send(text);
      else response.vary("accept-encoding").set("content-encoding", "gzip").send(packed);
    });
    return response;
  };
  next();
};
