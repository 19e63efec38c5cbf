import assert from "node:assert/strict";

import { KINDS, PROJECTS } from "./kinds.js";
import { PHONE, pageTests, violations } from "./support.js";

const test = pageTests(PROJECTS);

for (const [kind, url] of Object.entries(KINDS)) {
  test(`${kind}: axe-core finds nothing, light or dark, and the page fits a phone`, async (page) => {
    await page.goto(`./${url}`);
    await page.evaluate(() => document.querySelectorAll("main details").forEach((it) => it.setAttribute("open", "")));
    assert.deepEqual(await violations(page), []);

    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize(PHONE);
    assert.deepEqual(await violations(page), []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  });
}

test("axe-core finds nothing in a hover card or the suggestions", async (page) => {
  await page.goto("./xref/demo/Wren.td");
  await page.locator("#source-code").getByRole("link", { name: "Target", exact: true }).hover();
  await page.locator(".card .signature").waitFor();
  assert.deepEqual(await violations(page), []);

  await page.getByRole("combobox").fill("vadd");
  await page.getByRole("option").first().waitFor();
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await violations(page), []);
});

test("the check itself notices a fault", async (page) => {
  await page.goto("./help");
  await page.evaluate(() => document.querySelector("main")?.append(document.createElement("input")));
  assert.match((await violations(page)).join(), /^label:/);
});
