import assert from "node:assert/strict";

import { pageTests } from "./support.js";

const test = pageTests();

/**
 * Waits until the workbench explains this instruction.
 * @param {import("./support.js").Page} page
 * @param {string} text
 */
const untilExplained = (page, text) => page.locator(".instruction:not(.failure) h2", { hasText: text }).waitFor();

test("each pane follows the other as one types, and the address holds the view", async (page) => {
  await page.goto("./workbench/demo");
  await page.getByLabel("Assembly").fill("addi r1, r2, -5");
  await untilExplained(page, "addi r1, r2, -5");
  assert.equal(await page.getByLabel("Bytes").inputValue(), "03 84 ec ff");

  await page.getByLabel("Bytes").fill("0x03,0x88,0xec,0xff");
  await untilExplained(page, "addi r2, r2, -5");
  assert.equal(await page.getByLabel("Bytes").inputValue(), "0x03,0x88,0xec,0xff");

  await page.goto(page.url());
  assert.equal(await page.getByLabel("Assembly").inputValue(), "addi r2, r2, -5");
});

test("a bit flips, and keeps the focus", async (page) => {
  await page.goto("./workbench/demo?text=addi+r1,+r2,+-5");
  await page.getByTitle("Flip bit 11 ").click();
  await untilExplained(page, "addi r3, r2, -5");
  assert.match(page.url(), /bytes=03\+8c\+ec\+ff$/);

  await page.keyboard.press("Space");
  await untilExplained(page, "addi r1, r2, -5");
});

test("another CPU takes what this one lacks", async (page) => {
  await page.goto("./workbench/demo?cpu=wren1&text=mul+r1,+r2,+r3");
  await page.locator(".near-miss", { hasText: "wren2" }).waitFor();
  await page.getByLabel("CPU").selectOption("wren2");
  await untilExplained(page, "mul r1, r2, r3");

  await page.getByLabel("Features").fill("+nonsense");
  await page.getByRole("status").getByText("nonsense").waitFor();
});

test("a paste too long for an address is answered all the same", async (page) => {
  await page.goto("./workbench/demo");
  await page.getByLabel("Assembly").fill(`${"addi r1, r2, -5\n".repeat(600)}halt`);
  await untilExplained(page, "halt");
  assert.equal((await page.getByLabel("Bytes").inputValue()).split("\n").length, 601);
});

test(
  "it is a plain form without script",
  async (page) => {
    await page.goto("./workbench/demo");
    await page.getByLabel("Assembly").fill("addi r1, r2, -5");
    await page.getByRole("button", { name: "Encode" }).click();
    await untilExplained(page, "addi r1, r2, -5");
    await page.getByTitle("Flip bit 11 ").click();
    await untilExplained(page, "addi r3, r2, -5");
  },
  { javaScriptEnabled: false },
);
