// What the build, the service worker and the page agree on.

/** Beside index.html, since a service worker serves only its own folder. */
export const SERVICE_WORKER = "service-worker.js";
export const PAGE = "index.html";

/** The files of one build, by their addresses from its folder. An asset's name changes whenever its bytes do. */
export interface Release {
  page: {
    revision: string;
    /** The assets that its HTML names. */
    links: string[];
  };
  assets: { url: string; integrity: string; isPrecached: boolean }[];
}

/** From a page to the service worker, which answers on the message's port with the page's `Standing`. */
export interface Greeting {
  /** The address of everything that the page has fetched. */
  fetched: string[];
}

export type Standing = "saved" | "failed" | "superseded";
