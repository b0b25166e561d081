import type { Response } from "express";
import { once } from "node:events";
import { TLSSocket } from "node:tls";

type Chunk = string | Uint8Array;

interface Sending {
  /** Has a browser save the answer under this name. Any text will do. */
  fileName?: string;
  headers?: Record<string, string>;
}

/**
 * An answer that is sent piece by piece, no faster than the client reads it. The headers go with the first chunk, so
 * what is thrown before that is an ordinary refusal, and a feed should begin with a chunk at once. Chunks that wait
 * for something must also watch the call's `signal`: a generator cannot be ended while it waits.
 */
export class Streamed {
  readonly contentType: string;
  readonly chunks: AsyncIterable<Chunk> | Iterable<Chunk>;
  readonly sending: Sending;

  constructor(contentType: string, chunks: AsyncIterable<Chunk> | Iterable<Chunk>, sending: Sending = {}) {
    this.contentType = contentType;
    this.chunks = chunks;
    this.sending = sending;
  }
}

/** Without what a file system refuses or takes for a folder. */
const savable = (name: string) => name.replace(/[\p{Cc}\p{Cs}/\\:*?"<>|]/gu, "_");

function begin({ contentType, sending: { fileName, headers } }: Streamed, response: Response): void {
  if (fileName !== undefined) response.attachment(savable(fileName));
  response.setHeader("content-type", contentType).set(headers).flushHeaders();
}

/** Drops the connection without the closing chunk, by which a client knows that it has not had the whole. */
function breakOff(response: Response): void {
  // HTTP/1.0, which some proxies speak, has no closing chunk, so only a reset tells it apart from the end.
  const { socket, chunkedEncoding } = response;
  if (!chunkedEncoding && socket && !(socket instanceof TLSSocket)) socket.resetAndDestroy();
  response.destroy();
}

export async function sendStreamed(streamed: Streamed, response: Response, signal: AbortSignal): Promise<void> {
  try {
    for await (const chunk of streamed.chunks) {
      signal.throwIfAborted();
      if (!response.headersSent) begin(streamed, response);
      if (response.req.method === "HEAD") break;
      if (!response.write(chunk)) await once(response, "drain", { signal });
    }
  } catch (error) {
    if (response.headersSent) breakOff(response);
    throw error;
  }
  if (!response.headersSent) begin(streamed, response);
  response.end();
}
