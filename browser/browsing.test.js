import assert from "node:assert/strict";

import { pageTests } from "./support.js";

const HUGE_LINES = 300_000;
/** @param {number} line */
const hugeLine = (line) => (line === 123_456 ? "int needle() { return 1; }\n" : `// line ${line}\n`);
const test = pageTests({
  huge: {
    "long.td": `// ${"a line that wraps ".repeat(12)}\n`.repeat(4000) + "\n".repeat(6000),
    "huge.inc": Array.from({ length: HUGE_LINES }, (_, index) => hugeLine(index + 1)).join(""),
  },
});

/**
 * Runs in the page.
 * @param {number} line
 */
function isOnScreen(line) {
  const box = document.getElementById(String(line))?.getBoundingClientRect();
  return box && box.top > 80 && box.bottom <= innerHeight;
}

/**
 * @param {import("./support.js").Page} page
 * @param {number} line
 */
const untilOnScreen = (page, line) => page.waitForFunction(isOnScreen, line);

test("from a suggestion to a record, its source, a definition and its references", async (page) => {
  await page.goto("./xref/demo/");
  await page.keyboard.press("/");
  await page.keyboard.type("VADD_h_s");
  await page.getByRole("option", { name: "VADD_h_splat" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.waitForURL(/search\?full=VADD_h_splat&project=demo/);

  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await page.waitForURL(/record\/demo\/VADD_h_splat/);
  assert.equal(await page.locator("a.bit").count(), 32);
  await page.keyboard.press("f");
  await page.keyboard.type("broad");
  assert.deepEqual(await page.locator("#field-rows th:visible").allInnerTexts(), ["Broadcast bit"]);

  await page.locator("#frame-0 .place").click();
  await page.locator(".line:target").getByRole("link", { name: "FormatV" }).click();
  assert.match(await page.locator(".line:target").innerText(), /class FormatV</);

  await page.locator(".line:target").getByRole("link", { name: "FormatV" }).click();
  await page.waitForURL(/symbol\/demo\/FormatV/);
  assert.equal(await page.locator("#list-references .hit").count(), 3);
});

test("resting on a name shows its card and marks only its own uses", async (page) => {
  await page.goto("./xref/demo/WrenInstrVector.td");
  await page.locator("[id='33']").getByRole("link", { name: "width" }).first().hover();
  await page.locator(".card", { hasText: "LaneForms::width" }).waitFor();
  assert.equal(await page.locator(".same").count(), 4);

  await page.keyboard.press("n");
  assert.equal(await page.evaluate(() => document.activeElement?.closest(".line")?.id), "35");
  await page.keyboard.press("Escape");
  assert(await page.locator(".card").isHidden());
});

test("Tab goes from a name into its card, and from there to the next name", async (page) => {
  await page.goto("./xref/demo/WrenInstrVector.td");
  await page.locator("[id='33']").getByRole("link", { name: "width" }).first().focus();
  await page.locator(".card", { hasText: "LaneForms::width" }).waitFor();
  const where = () => page.evaluate(() => (document.activeElement?.closest(".card") ? "card" : document.activeElement?.closest(".line")?.id));
  const places = [];
  for (let stops = await page.locator(".card a").count(); stops >= 0; stops--) {
    await page.keyboard.press("Tab");
    places.push(await where());
  }
  assert.deepEqual([...new Set(places)], ["card", "33"]);
});

test("j goes on past the definitions that are in view", async (page) => {
  await page.goto("./search?project=demo&full=isa:Instruction");
  for (let step = 0; step < 14; step++) await page.keyboard.press("j");
  assert.equal(await page.locator("#matching-symbols details tr:nth-child(2) a.result:focus").count(), 1);
});

test("a suggestion completes the word at the caret, as a value of its key", async (page) => {
  await page.goto("./xref/demo/");
  await page.keyboard.press("/");
  await page.keyboard.type(" ADD");
  await page.keyboard.press("Home");
  await page.keyboard.type("kind:multi");
  await page.getByRole("option", { name: "multiclass" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Tab");
  assert.equal(await page.getByRole("combobox").inputValue(), "kind:multiclass ADD");
});

test("line numbers make links to ranges", async (page) => {
  await page.goto("./xref/demo/WrenInstrFormats.td");
  await page.locator("[id='12'] > .n").click();
  await page.locator("[id='10'] > .n").click({ modifiers: ["Shift"] });
  assert.match(page.url(), /#10-12$/);
  assert.equal(await page.evaluate(() => scrollY), 0);

  await page.goto("./xref/demo/WrenInstrInfo.td#120-123");
  await untilOnScreen(page, 120);
  assert.equal(await page.locator(".selected").count(), 4);
});

test("the outline and a name in the address lead to definitions", async (page) => {
  await page.goto("./xref/demo/WrenInstrInfo.td");
  await page.keyboard.press("o");
  await page.keyboard.type("fence");
  await page.keyboard.press("Enter");
  assert.match(await page.locator(".line:target").innerText(), /def FENCE/);

  await page.goto("./xref/demo/WrenInstrVector.td#VADD_h_splat");
  await page.locator(".line:target", { hasText: "def _splat" }).waitFor();
});

test("a line deep in a huge file is on screen within a second", async (page) => {
  // The page's own clock starts with the navigation, and leaves out the test's round trips.
  await page.addInitScript(`requestAnimationFrame(function look() {
    if ((${isOnScreen})(250000)) window.shownAt = performance.now();
    else requestAnimationFrame(look);
  })`);
  // A busy machine only ever adds time, so the best of a few tries is the product's own.
  const times = [];
  while (times.length < 3 && Math.min(...times) >= 1000) {
    await page.goto("./xref/huge/");
    await page.goto("./xref/huge/huge.inc#250000");
    times.push(Number(await (await page.waitForFunction(() => Reflect.get(window, "shownAt"))).jsonValue()));
  }
  assert(Math.min(...times) < 1000, `it took ${times.map(Math.round).join(", ")} ms`);
});

test("scrolling through a huge file goes on in both directions", async (page) => {
  await page.goto("./xref/huge/huge.inc#250000");
  await untilOnScreen(page, 250_000);
  assert.match(await page.locator(".selected").innerText(), /line 250000$/);

  for (const line of [250_500, 251_000, 251_500, 252_000, 252_500, 253_000, 253_500, 254_000, 254_500]) {
    await page.locator(`[id='${line}']`).scrollIntoViewIfNeeded();
  }
  await page.locator("[id='255000']").waitFor();
  const numbers = await page.locator(".line[id]").evaluateAll((lines) => lines.map((line) => Number(line.id)));
  assert(numbers.length <= 4000 && numbers.every((number, index) => number === numbers[0] + index));

  await page.locator(`[id='${numbers[0]}']`).evaluate((line) => line.scrollIntoView());
  await page.locator(`[id='${numbers[0] - 1}']`).waitFor();
  await untilOnScreen(page, numbers[0]);

  await page.keyboard.press("g");
  await page.keyboard.type(String(HUGE_LINES));
  await page.keyboard.press("Enter");
  await untilOnScreen(page, HUGE_LINES);
});

test("a huge file's outline comes when it is asked for", async (page) => {
  await page.goto("./xref/huge/huge.inc");
  await page.keyboard.press("o");
  await page.locator("#outline-entries").getByRole("link", { name: "needle" }).click();
  await untilOnScreen(page, 123_456);
});

test("a line far down a whole file is on screen, though blocks are laid out late", async (page) => {
  await page.goto("./xref/huge/long.td#9000");
  await untilOnScreen(page, 9000);
});

test("the theme that is chosen is kept", async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await page.goto("./");
  const light = await background();
  await page.getByRole("button", { name: "light and dark" }).click();
  await page.reload();
  assert.notEqual(await background(), light);
});

test(
  "without script one can search, follow a name, and reach any line of a huge file",
  async (page) => {
    await page.goto("./xref/demo/");
    await page.getByRole("combobox").fill("refs:FormatV");
    await page.keyboard.press("Enter");
    await page.locator("a.hit").last().click();
    assert.match(await page.locator(".line:target").innerText(), /def _splat/);

    await page.goto("./search?full=250000&project=huge");
    await page.getByRole("link", { name: "open", exact: true }).click();
    assert.match(await page.locator(".line:target").innerText(), /line 250000$/);
  },
  { javaScriptEnabled: false },
);
