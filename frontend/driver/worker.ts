/** The service worker. It keeps the app and the map's roads, so that a reload needs no network. */

/** The app's files and a digest of their names, which vite.config.ts writes in. */
declare const BUILD: { version: string; files: string[] };

/** TypeScript's library for workers cannot be loaded beside the one for pages. */
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
const worker = self as unknown as {
  addEventListener(name: "install" | "activate" | "fetch", listener: (event: WorkerEvent) => void): void;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
};

const PREFIX = "forelane-driver-";
const CACHE = PREFIX + BUILD.version;
const PAGE = "/drive/";
const ROADS = ["/v1/map", "/v1/map/segments"];
/** A weak signal fails slowly, and a driver cannot wait for it. */
const PATIENCE_MS = 3000;

async function install(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll([PAGE, ...BUILD.files, ...ROADS]);
  await worker.skipWaiting();
}

async function activate(): Promise<void> {
  const stale = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(stale.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

const kept = (path: string) => caches.match(path, { cacheName: CACHE, ignoreVary: true });

async function freshOrKept(fresh: Promise<Response>, path: string): Promise<Response> {
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh.catch(() => undefined), late]);
  if (response && response.status < 500) return response;
  const copy = await kept(path);
  // A browser will not show a page that a worker reached by a redirect, so the body is wrapped anew.
  return copy ? new Response(copy.body, { headers: copy.headers }) : fresh;
}

async function keepIfChanged(path: string, response: Response): Promise<void> {
  const etag = response.headers.get("etag");
  if (!response.ok || (etag && etag === (await kept(path))?.headers.get("etag"))) return;
  await (await caches.open(CACHE)).put(path, response);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (request.method !== "GET") return;
  if (BUILD.files.includes(pathname)) {
    event.respondWith(kept(pathname).then((copy) => copy ?? fetch(request)));
  } else if (ROADS.includes(pathname)) {
    const fresh = fetch(request);
    event.waitUntil(fresh.then((response) => keepIfChanged(pathname, response.clone())).catch(() => {}));
    event.respondWith(freshOrKept(fresh, pathname));
  } else if (/^\/drive(\/|\/index\.html)?$/.test(pathname)) {
    // The kept page is never replaced here: it must stay the one that names the kept files.
    event.respondWith(freshOrKept(fetch(request), PAGE));
  }
});
