import assert from "node:assert/strict";

import { KINDS, PROJECTS, unlistedKinds } from "./kinds.js";
import { DESKTOP, PHONE, pageTests, violations } from "./support.js";

const test = pageTests(PROJECTS);

/**
 * @param {import("./support.js").Page} page
 * @param {string} url
 */
async function check(page, url) {
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(DESKTOP);
  await page.goto(`./${url}`);
  await page.evaluate(() => document.querySelectorAll("main details").forEach((it) => it.setAttribute("open", "")));
  assert.deepEqual([url, await violations(page)], [url, []]);

  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize(PHONE);
  assert.deepEqual([url, await violations(page)], [url, []]);
  assert.deepEqual([url, await page.evaluate(() => document.documentElement.scrollWidth)], [url, PHONE.width]);
}

for (const [kind, url] of Object.entries(KINDS)) {
  test(`${kind}: axe-core finds nothing, light or dark, and the page fits a phone`, (page) => check(page, url));
}

test("the same holds for every other kind of page that those link to", async (page) => {
  await page.goto("./");
  const others = await unlistedKinds(page.url());
  assert("manual-features-named" in others, Object.keys(others).join());
  for (const url of Object.values(others)) await check(page, url);
});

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
