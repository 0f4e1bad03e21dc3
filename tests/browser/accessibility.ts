import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

export async function expectAccessible(page: Page) {
  // The page has no skip links, and axe takes a link to a lesson for one while it is scrolled out of sight.
  const { violations } = await new AxeBuilder({ page }).disableRules("skip-link").analyze();
  expect(
    violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`)),
  ).toEqual([]);
}
