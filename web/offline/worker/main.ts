// Serves one release from the browser's cache, without waiting for the network.
//
// A new release takes over only once it is saved whole. Tabs that are open then stay on the old one, so its files are
// kept until no such tab is left. Assets are named by their contents, so releases can share the cache without mixing.

import { PrecacheController, PrecacheRoute } from "workbox-precaching";
import { registerRoute } from "workbox-routing";
import { CacheFirst } from "workbox-strategies";
import { type Greeting, PAGE, type Release } from "../release";

declare const self: ServiceWorkerGlobalScope;
declare const RELEASE: Release;

const folder = self.registration.scope;
/** Caches belong to the whole origin, which may hold other copies of the page. */
const cacheName = `lanescope ${folder}`;
const isAsset = (address: string) => address.startsWith(`${folder}assets/`);
const ownAssets = new Set(RELEASE.assets.map(({ url }) => folder + url));

const precache = new PrecacheController({
  cacheName,
  plugins: [{ cacheWillUpdate: async ({ request, response }) => ((await isOwn(request, response)) ? response : null) }],
});
precache.addToCacheList([
  { url: PAGE, revision: RELEASE.page.revision },
  ...RELEASE.assets.filter(({ isPrecached }) => isPrecached).map((asset) => ({ ...asset, revision: null })),
]);
const cachedAsUsed = new CacheFirst({ cacheName, matchOptions: { ignoreVary: true } });

registerRoute(new PrecacheRoute(precache, { ignoreURLParametersMatching: [/.*/] }));
registerRoute(({ url }) => isAsset(url.href), cachedAsUsed);

self.addEventListener("install", (event) => event.waitUntil(precache.install(event).then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("message", (event) => event.waitUntil(answer(event)));

/**
 * During a deployment a host may serve files of two releases. Assets are checked by their digests. The HTML is checked
 * by what it names, since some hosts add to it.
 */
async function isOwn(request: Request, response: Response): Promise<boolean> {
  if (!response.ok || isAsset(request.url)) return response.ok;
  const html = await response.clone().text();
  return RELEASE.page.links.every((link) => html.includes(link));
}

async function answer(event: ExtendableMessageEvent) {
  const used = (event.data as Greeting).fetched.filter(isAsset);
  const isOfThisRelease = used.every((address) => ownAssets.has(address));
  if (isOfThisRelease) {
    // On a first visit, the page fetched its pack before there was a worker to see it.
    await Promise.allSettled(used.map((request) => Promise.all(cachedAsUsed.handleAll({ event, request }))));
    const tabs = await self.clients.matchAll();
    if (tabs.every(({ id }) => id === (event.source as Client).id)) await removeOldReleases();
  }
  event.ports[0]?.postMessage(isOfThisRelease);
}

async function removeOldReleases() {
  const cache = await caches.open(cacheName);
  const saved = await cache.keys();
  // The strange files may be those of the next release.
  if (self.registration.installing || self.registration.waiting) return;
  const isOld = ({ url }: Request) => !ownAssets.has(url) && url !== precache.getCacheKeyForURL(PAGE);
  await Promise.all(saved.filter(isOld).map((request) => cache.delete(request)));
}
