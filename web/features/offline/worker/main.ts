// Serves one release from the browser's cache, without waiting for the network.
//
// A new release takes over only once it is saved whole. Tabs that are open then stay on the old one, so its files are
// kept until no such tab is left. Assets are named by their contents, so releases can share the cache without mixing.

import { registerRoute } from "workbox-routing";
import { CacheFirst } from "workbox-strategies";
import { type Greeting, PAGE, type Release, type Standing } from "../release";

declare const self: ServiceWorkerGlobalScope;
declare const RELEASE: Release;

const folder = self.registration.scope;
/** Caches belong to the whole origin, which may hold other copies of the page. */
const cacheName = `lanescope ${folder}`;
const matchOptions = { cacheName, ignoreVary: true };

const isPage = ({ origin, pathname }: URL) => [folder, folder + PAGE].includes(origin + pathname);
const isAsset = (address: string) => address.startsWith(`${folder}assets/`);

/** The query gives the HTML, like the assets, an address of its own in each release. */
const page = new Request(`${folder}${PAGE}?${RELEASE.page.revision}`, { cache: "no-cache" });
const assets = RELEASE.assets.map(({ url, integrity, isPrecached }) => ({
  request: new Request(folder + url, { integrity }),
  isPrecached,
}));
const ownFiles = new Set([page.url, ...assets.map(({ request }) => request.url)]);

const cacheFirst = new CacheFirst({
  cacheName,
  matchOptions,
  plugins: [
    {
      // Some hosts redirect index.html to its folder, and a navigation refuses a response that was redirected.
      fetchDidSucceed: async ({ response }) => (response.redirected ? new Response(response.body, response) : response),
      cacheWillUpdate: async ({ request, response }) => ((await isOwn(request, response)) ? response : null),
    },
  ],
});

registerRoute(
  ({ url }) => isPage(url),
  ({ event }) => cacheFirst.handle({ event, request: page }),
);
registerRoute(({ url }) => isAsset(url.href), cacheFirst);

self.addEventListener("install", (event) => event.waitUntil(saveRelease(event).then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("message", (event) =>
  event.waitUntil(welcome(event).then((standing) => event.ports[0]?.postMessage(standing))),
);

/** Fetches what is not yet saved, one file at a time, so that a poor network keeps what it has brought. */
async function saveRelease(event: ExtendableEvent, used: string[] = []) {
  const wanted = assets.filter(({ request, isPrecached }) => isPrecached || used.includes(request.url));
  for (const request of [page, ...wanted.map(({ request }) => request)]) {
    await Promise.all(cacheFirst.handleAll({ event, request }));
    if (!(await caches.match(request, matchOptions))) throw new Error(`${request.url} is not of this release`);
  }
}

/**
 * During a deployment a host may serve files of two releases. Assets are checked by their digests. The HTML is checked
 * by what it names, since some hosts add to it.
 */
async function isOwn(request: Request, response: Response): Promise<boolean> {
  if (response.status !== 200 || !ownFiles.has(request.url)) return false;
  if (isAsset(request.url)) return true;
  const html = await response.clone().text();
  return RELEASE.page.links.every((link) => html.includes(link));
}

async function welcome(event: ExtendableMessageEvent): Promise<Standing> {
  const used = (event.data as Greeting).fetched.filter(isAsset);
  if (!used.every((address) => ownFiles.has(address))) return "superseded";
  try {
    // The cache may have been cleared. And on a first visit, the page fetched its pack before there was a worker.
    await saveRelease(event, used);
  } catch {
    return "failed";
  }
  const tabs = await self.clients.matchAll();
  if (tabs.every(({ id }) => id === (event.source as Client).id)) await removeOldReleases();
  return "saved";
}

async function removeOldReleases() {
  const cache = await caches.open(cacheName);
  const saved = await cache.keys();
  // The strange files may be those of the next release.
  if (self.registration.installing || self.registration.waiting) return;
  await Promise.all(saved.filter(({ url }) => !ownFiles.has(url)).map((request) => cache.delete(request)));
}
