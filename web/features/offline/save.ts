// Has the service worker save the page for use without a network, and look for a new release.

import { type Greeting, SERVICE_WORKER, type Standing } from "./release";

export type Progress = "saving" | Standing;

/** Rejects where the browser allows no service worker. */
export async function save(report: (progress: Progress) => void) {
  const registration = await navigator.serviceWorker.register(SERVICE_WORKER);
  if (!registration.active) report("saving");
  // Without a network, the saved release stands.
  else if (navigator.onLine) await registration.update().catch(() => {});

  const newcomer = registration.installing ?? registration.waiting;
  if (newcomer) await settled(newcomer);
  report(registration.active ? await greet(registration.active) : "failed");
}

async function settled(worker: ServiceWorker) {
  while (worker.state !== "activated" && worker.state !== "redundant") {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
}

function greet(worker: ServiceWorker): Promise<Standing> {
  const greeting: Greeting = { fetched: performance.getEntriesByType("resource").map(({ name }) => name) };
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(greeting, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
  });
}
