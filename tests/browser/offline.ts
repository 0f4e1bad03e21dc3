// For tests that say `test.use({ serviceWorkers: "allow" })`.

import { expect, type Page } from "@playwright/test";

export async function expectSaved(page: Page) {
  await expect(page.getByText("Works offline")).toBeAttached({ timeout: 60_000 });
}

/** Waits until the page is saved, cuts the network, and loads the page again. */
export async function goOffline(page: Page) {
  await expectSaved(page);
  await page.context().setOffline(true);
  await page.reload();
}
