import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const SECRET = `whsec_${Buffer.from("thirty-two bytes for a test only").toString("base64")}`;

/** Takes webhooks on a free port. `answer` is given each response with its number, from 0, and may be replaced. */
export async function startReceiver(answer = (response) => response.end(), cleanUp = onTestFinished) {
  const receiver = { requests: [], answer };
  const http = createServer(async (request, response) => {
    const body = await text(request);
    receiver.requests.push({ path: request.url, headers: request.headers, body, ...JSON.parse(body || "{}") });
    receiver.answer(response, receiver.requests.length - 1);
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  cleanUp(() => http.close().closeAllConnections());
  const host = `127.0.0.1:${http.address().port}`;
  return Object.assign(receiver, { host, url: `http://${host}/hook` });
}
