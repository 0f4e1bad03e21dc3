// The gallery of llc-22's miscompiles.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { test } from "./page";

const cases: { name: string; title: string; known?: number }[] = JSON.parse(
  readFileSync("web/gallery/catalogue.json", "utf8"),
);

test("each case of the gallery has a report, and opens at its finding", async ({ app, page }) => {
  for (const { name, title, known } of cases) {
    await app.press("Gallery");
    await page.getByRole("navigation", { name: "Miscompiles" }).getByRole("button", { name: title }).click();
    const details = page.getByRole("article", { name: title });
    await expect(details.getByRole("link")).toHaveText(known ? [`llvm-project#${known}`] : []);
    if (known) await expectAccessible(page);

    await app.press("Copy the report");
    await expect(details.getByRole("button", { name: "Copied" })).toBeVisible();
    const report = await app.clipboard();
    expect(report).toContain(`# ${title}\n`);
    expect(report).toContain(readFileSync(`web/gallery/${name}/before.mir`, "utf8"));

    await app.press("Open this case");
    const message = readFileSync(`web/gallery/${name}/report.md`, "utf8").split("\n")[2] as string;
    await expect(app.findings).toContainText(message.slice(0, message.indexOf(". ")));
  }
});
