import express, { type Request, type RequestHandler, type Response as Reply } from "express";
import { z } from "zod";
import { MOST_FILE_MB, readJsonFile } from "../formats/json-file.ts";
import { Problem } from "../protocol/problem.ts";
import { checkLength } from "./limits/http.ts";

async function fileInForm(bytes: Buffer<ArrayBuffer>, contentType: string): Promise<Uint8Array> {
  const refusal = (cause: string) =>
    new Problem("invalid-request", `body: ${cause}; send one file, as with curl -F feed=@FILE or --data-binary @FILE`);
  const form = await new Response(bytes, { headers: { "content-type": contentType } }).formData().catch(() => {
    throw refusal("is not a well-formed multipart form");
  });
  const parts = [...form.entries()];
  const file = parts.at(0)?.[1];
  if (parts.length !== 1) throw refusal(`is a form with ${parts.length} parts, and options go in the URL`);
  if (typeof file !== "object") throw refusal("is a form with no file");
  return new Uint8Array(await file.arrayBuffer());
}

const readBytes = express.raw({ type: () => true, limit: `${MOST_FILE_MB}mb` });

async function bytesOf(request: Request, response: Reply): Promise<Uint8Array> {
  checkLength(request, MOST_FILE_MB);
  const failure = await new Promise<unknown>((resolve) => readBytes(request, response, resolve));
  if ((failure as { type?: string } | undefined)?.type === "entity.too.large") {
    throw new Problem("too-large", `body: is over the limit of ${MOST_FILE_MB} MB`);
  }
  if (failure) throw failure as Error;
  const body = (request.body as Buffer<ArrayBuffer> | undefined) ?? Buffer.alloc(0);
  return request.is("multipart") ? fileInForm(body, request.get("content-type") ?? "") : body;
}

/** Reads a body that is a user's JSON file as it was saved, or a form that holds one. */
export const readUpload: RequestHandler = async (request, response, next) => {
  request.body = await readJsonFile(await bytesOf(request, response), "body");
  next();
};

/** The same for any file, which is left as bytes. */
export const readRawUpload: RequestHandler = async (request, response, next) => {
  request.body = await bytesOf(request, response);
  next();
};

/** The `body` of an endpoint with `upload: "bytes"`. `readTextFile` turns it into text. */
export const FileBytes = z.instanceof(Uint8Array);

/** Leaves the reading to the endpoint. */
export const passStream: RequestHandler = (request, _, next) => {
  request.body = request;
  next();
};
