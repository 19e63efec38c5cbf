// What only a real tree shows: long files, long lists and long names.
import assert from "node:assert/strict";

import { checkBackAndReload, checkTypingStaysStill } from "./place.js";
import { LLVM_TREE, PHONE, pageTests, violations } from "./support.js";

const test = pageTests({ llvm: LLVM_TREE }, ["chromium", "firefox"]);
const FILE = "./xref/llvm/llvm/lib/Target/AMDGPU/SIInstrInfo.td#1981";
const CHROMIUM = /** @type {const} */ ({ only: "chromium" });

test("Back and a reload return to the line that was scrolled to", (page) => checkBackAndReload(page, FILE, 2376));
test("they do so on a phone", (page) => checkBackAndReload(page, FILE, 2376), { viewport: PHONE });
test("typing in the header does not move the page", (page) => checkTypingStaysStill(page, FILE));

test(
  "long names leave the lines beside them readable, and nothing scrolls sideways",
  async (page) => {
    await page.goto("./search?project=llvm&full=isa:InstSI+*BUFFER_ATOMIC_CMPSWAP_X2*gfx12*");
    const widths = await page.locator(".hit > span").evaluateAll((lines) => lines.map((line) => line.parentElement?.offsetWidth ?? 0));
    assert(widths.length > 0 && Math.min(...widths) > 500, String(widths));
    for (const width of [1280, PHONE.width]) {
      await page.setViewportSize({ width, height: 800 });
      for (const url of [page.url(), "./targets/llvm", "./manual/llvm/AMDGPU/compare?from=gfx1030&to=gfx1100", "./record/llvm/G_ADD"]) {
        await page.goto(url);
        assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${url} at ${width}`);
      }
    }
  },
  { ...CHROMIUM, viewport: { width: 1280, height: 800 } },
);

test(
  "the target follows the reader from its own file to a shared record",
  async (page) => {
    await page.goto("./xref/llvm/llvm/lib/Target/RISCV/RISCVInstrGISel.td");
    await page.keyboard.press("/");
    await page.keyboard.type("G_ADD\n");
    await page.locator("#matching-symbols").getByRole("link", { name: "G_ADD", exact: true }).first().click();
    await page.getByRole("link", { name: "record of RISCV" }).waitFor();
  },
  CHROMIUM,
);

test(
  "the pages that only several targets have are accessible",
  async (page) => {
    for (const url of ["./record/llvm/G_ADD", "./manual/llvm/RISCV/instructions/j", "./workbench/llvm?target=RISCV&text=rett"]) {
      await page.goto(url);
      assert.deepEqual(await violations(page), []);
    }
  },
  CHROMIUM,
);
