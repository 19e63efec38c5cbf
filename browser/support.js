// Starts what the tests drive: Chromium, and tdgrok on a port of its own on loopback.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Browser} Browser */
/** @typedef {import("playwright-core").BrowserContextOptions} ContextOptions */
/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ url: string, stop: () => Promise<void> }} Server */
/** @typedef {Record<string, Record<string, string>>} Projects each project's files, by path */

export const TDGROK = process.env.TDGROK_BIN ?? path.join(import.meta.dirname, "../target/debug/tdgrok");
export const PHONE = { width: 390, height: 844 };
export const DESKTOP = { width: 1440, height: 900 };

/** @returns {Promise<Browser>} */
export function startBrowser() {
  const candidates = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert(executablePath, "chromium is not on PATH; install it, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath });
}

/**
 * Serves the demo and these projects under a prefix, which no script or link may forget.
 * @param {Projects} projects
 * @returns {Promise<Server>}
 */
export async function startServer(projects) {
  const folder = mkdtempSync(path.join(tmpdir(), "tdgrok-browser-"));
  const data = ["--data", path.join(folder, "data")];
  for (const [project, files] of Object.entries(projects)) {
    mkdirSync(path.join(folder, project));
    for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, project, name), text);
    execFileSync(TDGROK, ["index", path.join(folder, project), ...data], { stdio: "pipe" });
  }
  const demo = path.join(import.meta.dirname, "../demo");
  const flags = [...data, "--listen", "127.0.0.1:0", "--base-path", "/grok", "--quiet"];
  const server = spawn(TDGROK, ["serve", demo, ...flags], { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(server, "exit");
  const stop = async () => {
    server.kill();
    await exited;
    rmSync(folder, { recursive: true });
  };

  const said = [];
  for await (const line of createInterface(server.stderr)) {
    const url = /^Serving .* at (\S+)$/.exec(line)?.[1];
    if (url) {
      server.stderr.resume();
      return { url, stop };
    }
    said.push(line);
  }
  throw new Error(`the server did not start:\n${said.join("\n")}`);
}

/**
 * Starts a browser and a server for one file of tests. The function that it returns declares a test,
 * which is a {@link visit}.
 * @param {Projects} [projects]
 */
export function pageTests(projects = {}) {
  /** @type {Browser} */
  let browser;
  /** @type {Server} */
  let server;
  before(async () => {
    server = await startServer(projects);
    browser = await startBrowser();
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  /**
   * @param {string} name
   * @param {(page: Page) => Promise<void>} body
   * @param {ContextOptions} [options]
   */
  return (name, body, options = {}) =>
    test(name, () => visit(browser, server.url, body, options));
}

/**
 * Runs `body` on a fresh page. It fails on any script error, policy violation, or request outside `baseURL`.
 * @param {Browser} browser
 * @param {string} baseURL
 * @param {(page: Page) => Promise<void>} body
 * @param {ContextOptions} options
 */
export async function visit(browser, baseURL, body, options) {
  const context = await browser.newContext({ baseURL, viewport: DESKTOP, ...options });
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(baseURL) || faults.push(`a request for ${request.url()}`));
  await body(page).finally(() => context.close());
  assert.deepEqual(faults, []);
}

/**
 * What axe-core finds wrong with a page, a line for each element.
 * @param {Page} page
 * @returns {Promise<string[]>}
 */
export async function violations(page) {
  await page.evaluate(axe.source);
  const results = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run({ preload: false })"));
  return results.violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}
