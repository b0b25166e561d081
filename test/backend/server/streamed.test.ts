import { once } from "node:events";
import { get } from "node:http";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { Problem } from "../../../backend/protocol/problem.ts";
import { createApp } from "../../../backend/server/app.ts";
import { streamingEndpoint } from "../../../backend/server/endpoint.ts";
import { Streamed } from "../../../backend/server/streamed.ts";
import { openCity } from "../../support/city.ts";
import { drawTown } from "../../support/town.ts";

const town = await drawTown();
const traffic = await openCity(town);

async function serving(chunksOf, sending) {
  const log = { error: vi.fn() };
  const params = z.object({ size: z.coerce.number().int() });
  const file = streamingEndpoint(
    { method: "get", path: "/files/:size.txt", summary: "A file", params, produces: ["text/plain"] },
    (call) => new Streamed("text/plain", chunksOf(call), sending),
  );
  const app = createApp({ traffic, router: town.router, label: { name: "town" }, log, more: [file] });
  const http = app.listen(0, "127.0.0.1");
  await once(http, "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return { url: `http://127.0.0.1:${http.address().port}`, log };
}

test("chunks arrive as one answer, under any name, and the route is documented", async () => {
  const { url } = await serving(({ params }) => ["x".repeat(params.size), Buffer.from("é")], {
    fileName: 'Łódź "1/2"\r\n.txt',
  });
  const response = await fetch(`${url}/files/3.txt`);
  expect(await response.text()).toBe("xxxé");
  expect(decodeURIComponent(response.headers.get("content-disposition"))).toContain("UTF-8''Łódź _1_2___.txt");
  expect((await (await fetch(`${url}/files/many.txt`)).json()).detail).toMatch(/^size: /);

  const operation = (await (await fetch(`${url}/openapi.json`)).json()).paths["/files/{size}.txt"].get;
  expect(operation.parameters).toMatchObject([{ name: "size", in: "path", schema: { type: "integer" } }]);
  expect(Object.keys(operation.responses[200].content)).toEqual(["text/plain"]);
});

test("a failure before the first chunk is a refusal, and one after it breaks the answer off", async () => {
  const { url, log } = await serving(async function* ({ params }) {
    if (params.size > 0) yield "begun";
    await setImmediate();
    throw new Problem("unavailable", "no store");
  });
  expect((await fetch(`${url}/files/0.txt`)).status).toBe(503);
  await expect((await fetch(`${url}/files/1.txt`)).text()).rejects.toThrow("terminated");
  expect(log.error).toHaveBeenCalledOnce();
});

test("an endless answer waits for a client that does not read, and ends when it leaves", async () => {
  let [made, ended] = [0, undefined];
  const { url, log } = await serving(function* ({ signal }) {
    try {
      for (; made < 1000; made++) yield Buffer.alloc(1 << 20);
    } finally {
      ended = { aborted: signal.aborted };
    }
  });
  const [response] = await once(get(`${url}/files/1.txt`), "response");
  await fetch(`${url}/healthz`);
  response.destroy();
  await expect.poll(() => ended).toEqual({ aborted: true });
  expect(made).toBeLessThan(100);
  expect(log.error).not.toHaveBeenCalled();
});
