import assert from "node:assert/strict";

import { checkBackAndReload, checkTypingStaysStill, restingLine, scrollTo } from "./place.js";
import { PHONE, pageTests } from "./support.js";

/**
 * Lines of several heights, each with a name that it defines and one that the first line does.
 * @param {number} count
 */
const records = (count) =>
  `class Base;\n${Array.from({ length: count }, (_, n) => `def R${n} : Base; // ${"wraps ".repeat(n % 7 === 0 ? 50 : 1)}\n`).join("")}`;
const PROJECTS = { whole: { "a.td": records(3000) }, windowed: { "a.td": records(21_000) } };
const test = pageTests(PROJECTS, ["chromium", "firefox"]);

test("Back and a reload return to the line that was scrolled to", (page) => checkBackAndReload(page, "./xref/whole/a.td#1981", 2376));
test("they do so in a windowed file", (page) => checkBackAndReload(page, "./xref/windowed/a.td#14981", 15_176));
test("they do so on a phone", (page) => checkBackAndReload(page, "./xref/whole/a.td#1981", 2176), { viewport: PHONE });
test("typing in the header does not move the page", (page) => checkTypingStaysStill(page, "./xref/whole/a.td#1981"));

test("going to the same line twice goes there twice", async (page) => {
  await page.goto("./xref/whole/a.td");
  const places = [];
  while (places.length < 2) {
    await page.keyboard.press("g");
    await page.keyboard.type("900\n");
    places.push(await restingLine(page));
    await scrollTo(page, 1000);
  }
  assert(places[0] === places[1] && Math.abs(places[0] - 900) < 20, String(places));
});

test("Tab goes on from what is on the screen", async (page) => {
  await page.goto("./xref/whole/a.td");
  for (let pages = 0; pages < 4; pages++) await page.keyboard.press("PageDown");
  const place = await restingLine(page);
  await page.keyboard.press("Tab");
  const focused = await page.evaluate(() => Number(document.activeElement?.closest(".line")?.id));
  assert(place > 40 && Math.abs(focused - place) < 30, `${focused} is far from ${place}`);
  assert.equal(await restingLine(page), place);
});

test(
  "a window that fails is told of and tried again",
  async (page) => {
    await page.goto("./xref/windowed/a.td#400");
    await page.route("**/window/**", (route) => route.abort());
    await page.locator("[id='500']").scrollIntoViewIfNeeded();
    await page.getByRole("alert").getByText("did not send").waitFor();
    await page.unroute("**/window/**");
    await page.locator("[id='501']").waitFor();
    await page.getByRole("alert").waitFor({ state: "hidden" });
  },
  { only: "chromium" },
);

test(
  "a page whose project is indexed again says so, and keeps its place",
  async (page, server) => {
    await page.goto("./xref/windowed/a.td#100");
    await restingLine(page);
    const windows = await page.locator("#source-code").getAttribute("data-window-url");
    server.index({ windowed: { "a.td": records(21_001) } });
    while ((await page.request.get(`${windows}&line=1`)).status() !== 410) await page.waitForTimeout(100);
    await page.evaluate(() => document.getElementById("490")?.scrollIntoView({ block: "center" }));
    await page.getByRole("status").getByText("indexed again").waitFor();
    await page.locator("[id='501']").waitFor();
    assert(Math.abs((await restingLine(page)) - 490) < 20);
  },
  { only: "chromium" },
);
