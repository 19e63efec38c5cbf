import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { exportDemo, startNginx } from "./mirror.js";
import { PHONE, startBrowser, startServer, violations, visit } from "./support.js";

/** @typedef {import("./support.js").Page} Page */

const folder = mkdtempSync(path.join(tmpdir(), "tdgrok-mirror-"));
/** @type {import("./support.js").Browser} */
let browser;
/** @type {import("./support.js").Server} */
let server;
/** @type {import("./support.js").Server} */
let nginx;
const hosts = { "file://": "", nginx: "" };

before(async () => {
  server = await startServer({});
  const mirror = exportDemo(folder, ["--server", server.url]);
  nginx = await startNginx(folder, mirror);
  Object.assign(hosts, { "file://": `${pathToFileURL(mirror)}/`, nginx: nginx.url });
  browser = await startBrowser();
});
after(async () => {
  await Promise.all([browser?.close(), server?.stop(), nginx?.stop()]);
  rmSync(folder, { recursive: true });
});

/**
 * Declares a test for each way of hosting. It fails on what a `visit` does, and on a missing file.
 * @param {string} name
 * @param {(page: Page) => Promise<void>} body
 * @param {import("./support.js").ContextOptions} [options]
 */
function mirrorTest(name, body, options = {}) {
  /** @param {Page} page */
  const missingNoFile = async (page) => {
    /** @type {string[]} */
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await body(page);
    assert.deepEqual(errors, []);
  };
  for (const host of /** @type {const} */ (["file://", "nginx"])) {
    test(`${host}: ${name}`, () => visit(browser, hosts[host], missingNoFile, options));
  }
}

/**
 * @param {Page} page
 * @param {string} text
 * @returns {Promise<string[]>} the names found
 */
async function search(page, text) {
  await page.goto("./source/Wren.td.html");
  await page.keyboard.press("/");
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
  await page.getByRole("status").filter({ hasText: "match" }).waitFor();
  return page.locator("a.result").allTextContents();
}

mirrorTest("a computed name leads to its record, its source and its references", async (page) => {
  assert.equal((await search(page, " vadd_H "))[0], "VADD_h");
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await page.locator("#record-encoding .word").first().waitFor();
  assert.match(await page.title(), /^VADD_h · demo/);

  await page.keyboard.press("f");
  await page.keyboard.type("asmstr");
  assert.deepEqual(await page.locator("#field-rows tr:visible th code").allTextContents(), ["AsmString"]);

  await page.locator("#record-origin a.place").last().click();
  await page.locator(".line.selected").filter({ hasText: "defm VADD" }).waitFor();
  await page.locator(".line.selected a.definition").first().click();
  await page.locator("#list-records").getByRole("link", { name: "VADD_h", exact: true }).waitFor();
});

mirrorTest("the search takes several words and wildcards, and any other text as it is", async (page) => {
  assert.deepEqual(await search(page, "_h vadd"), ["VADD_h", "VADD_h_splat"]);
  assert.deepEqual(await search(page, "v?dd*_h"), ["VADD_h", "VADD_h_splat"]);
  assert.deepEqual(await search(page, "<img src=x>(["), []);
});

mirrorTest("the search and the filters find what the server's do", async (page) => {
  for (const [typed, found] of [["mov", "mov"], ["wren3", "wren3"], ["divide", "divide"], ["Wren::ADD_ri", "ADD_ri"], ["ld.w r1, 0(r2)", "ld.w"]]) {
    assert.equal((await search(page, typed))[0], found);
  }
  await page.goto("./manual/Wren/instructions.html");
  for (const [typed, found] of [["ADD_ri", "addi"], ["ret", "jump"]]) {
    await page.getByLabel("Filter").fill(typed);
    assert.deepEqual(await page.locator("#manual-rows tr:visible th a").allTextContents(), [found]);
  }
});

mirrorTest("an address can name a field of a packed page, or a page that is not there", async (page) => {
  await page.goto("./detail.html?record=Wren::VADD_h#field-Inst");
  await page.locator("#field-Inst:target details[open] .passed").first().waitFor();
  await page.waitForFunction(() => scrollY > 0);

  await page.goto("./detail.html?record=Wren::VADD");
  await page.getByRole("link", { name: "Search for it" }).click();
  await page.getByRole("link", { name: "VADD_h", exact: true }).waitFor();
});

mirrorTest(
  "the manual and the source read without script",
  async (page) => {
    await page.goto("./index.html");
    await page.locator("main").getByRole("link", { name: "Manual", exact: true }).click();
    await page.locator("main h2").getByRole("link", { name: "Instructions" }).click();
    await page.locator("main").getByRole("link", { name: "addi", exact: true }).click();
    await page.locator(".diagram").first().waitFor();
    await page.locator("main a[href*='source/']:visible").first().click();
    await page.locator(".line:target").waitFor();
    await page.locator("a.definition").first().click();
    assert.match((await page.locator("main .notice").textContent()) ?? "", /need JavaScript/);
  },
  { javaScriptEnabled: false },
);

mirrorTest("what needs the server says so, and links to the same page there", async (page) => {
  await page.goto("./detail.html?record=Wren::VADD_h");
  await page.getByRole("link", { name: "Try it on the workbench" }).click();
  await page.getByRole("heading", { name: "This needs the server" }).waitFor();
  await page.waitForLoadState();
  const there = (await page.locator("#server-link").getAttribute("href")) ?? "";
  assert(there.startsWith(`${server.url}workbench/demo?`), there);
  assert.match(await (await fetch(there)).text(), /VADD_h/);
});

test("axe-core finds nothing in the mirror's own pages, and they fit a phone", async () => {
  const page = await browser.newPage({ baseURL: hosts["file://"], viewport: PHONE });
  for (const url of ["index.html", "search.html?full=add", "needs-server.html", "detail.html?record=Wren::VADD_h"]) {
    await page.goto(`./${url}`);
    await page.locator("main :is(a.result, #record-fields)").first().waitFor();
    assert.deepEqual(await violations(page), [], url);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width, url);
  }
});

test("a packed record says what the server's page says", async () => {
  const page = await browser.newPage();
  /** @param {string} url */
  const words = async (url) => {
    await page.goto(url);
    await page.locator("#record-fields").waitFor();
    // Of a copied value, the mirror has only the link to the field that it came from.
    await page.locator(".copied + .copied").evaluateAll((later) => later.forEach((step) => step.remove()));
    await page.locator(".copied > a:first-child").evaluateAll((links) => links.forEach((link) => link.parentElement?.replaceChildren(link)));
    const parts = page.locator(".page > .title, .facts, #record-encoding, #record-origin, #record-fields, #record-users, #list-references");
    return (await parts.allTextContents()).join(" ").split(/\s+/);
  };
  for (const name of ["VADD_h", "ADD_ri", "LD_w", "Wren", "anonymous_0"]) {
    const packed = await words(`${hosts["file://"]}detail.html?record=Wren::${name}`);
    assert.deepEqual(packed, await words(`${server.url}record/demo/${name}?target=Wren`));
  }
});
