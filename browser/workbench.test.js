import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { pageTests, violations } from "./support.js";

/**
 * @param {string} name
 * @param {number} opcode
 */
const target = (name, opcode) => `include "Base.td"
  def ${name} : Target;
  def : Processor<"${name.toLowerCase()}1", []>;
  def GO : Instruction { bits<8> Inst = ${opcode}; let Size = 1; let AsmString = "go"; let OutOperandList = (outs); let InOperandList = (ins); }`;
const BASE = readFileSync(new URL("../demo/base/Target.td", import.meta.url), "utf8");
/** @param {string} name */
const smallTarget = (name) => readFileSync(new URL(`../isa/src/tests/${name}.td`, import.meta.url), "utf8").replace("base/Target.td", "Base.td");
const test = pageTests({
  two: { "Base.td": BASE, "A.td": target("A", 1), "B.td": target("B", 2) },
  modes: { "Base.td": BASE, "arm.td": smallTarget("arm"), "x86.td": smallTarget("x86") },
});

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
  assert.match(page.url(), /text=addi\+r3/);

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

test("a reload shows the view that was typed last, however long it is", async (page) => {
  await page.goto("./workbench/demo");
  for (const [lines, isTooLong] of /** @type {const} */ ([[55, false], [600, true]])) {
    const text = `${"addi r1, r2, -5\n".repeat(lines)}halt`;
    await page.getByLabel("Assembly").fill(text);
    await page.reload();
    await untilExplained(page, "halt");
    assert.equal(await page.getByLabel("Assembly").inputValue(), text);
    assert.equal(await page.getByText("too long for a URL").isVisible(), isTooLong);
  }
});

test("quick flips all count, change only their instruction, and Back undoes each", async (page) => {
  /** @param {string} register */
  const text = (register) => `// head\nnonsense\ntop: addi ${register}, r2, -5 // why`;
  await page.goto(`./workbench/demo?${new URLSearchParams({ text: text("r1") })}`);
  await page.evaluate(() => ["bit-11", "bit-12"].forEach((id) => document.getElementById(id)?.click()));
  for (const register of ["r7", "r3", "r1"]) {
    await untilExplained(page, `addi ${register}`);
    assert.equal(await page.getByLabel("Assembly").inputValue(), text(register));
    if (register !== "r1") await page.goBack();
  }
});

test("an error selects its line, and its fix keeps a long input", async (page) => {
  const text = `${"halt\n".repeat(1500)}rett`;
  await page.goto("./workbench/demo");
  await page.getByLabel("Assembly").fill(text);
  await page.getByRole("link", { name: "Line 1501", exact: true }).click();
  assert.equal(await page.evaluate("document.activeElement.selectionStart"), text.length - 4);
  await page.getByRole("status").getByRole("button", { name: "ret", exact: true }).click();
  await page.locator(".failure").waitFor({ state: "detached" });
  assert.equal(await page.getByLabel("Assembly").inputValue(), text.slice(0, -1));
});

test("another target keeps the input", async (page) => {
  await page.goto("./workbench/two?target=A&cpu=a1&text=go");
  await page.getByLabel("Target").selectOption("B");
  await page.waitForURL(/target=B/);
  assert.equal(await page.getByLabel("Bytes").inputValue(), "02");
});

test("the mode and the syntax change the answer, and the address holds them", async (page) => {
  await page.goto("./workbench/modes?target=X86&bytes=01+08");
  await untilExplained(page, "addl %ecx, (%rax)");
  await page.getByLabel("Mode").selectOption("32-bit");
  await untilExplained(page, "addl %ecx, (%eax)");
  await page.getByLabel("Syntax").selectOption("Intel");
  await untilExplained(page, "add dword ptr [eax], ecx");

  await page.goto(page.url());
  assert.equal(await page.getByLabel("Assembly").inputValue(), "add dword ptr [eax], ecx");
  assert.deepEqual(await violations(page), []);
  await page.getByLabel("Target").selectOption("ARM");
  await page.waitForURL(/target=ARM/);
  assert.equal(await page.getByLabel("Syntax").count(), 0);
});

test("a feature that is a mode moves the menu", async (page) => {
  await page.goto("./workbench/modes?target=ARM&text=adds+r1,+%23200");
  await page.getByLabel("Features").fill("+thumb-mode");
  await page.locator(".instruction .bytes", { hasText: "c8 31" }).waitFor();
  assert.equal(await page.getByLabel("Mode").inputValue(), "thumb");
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
