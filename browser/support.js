// Starts what the tests drive: a browser, and tdgrok on a port of its own on loopback.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";

import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

/** @typedef {import("playwright-core").Browser} Browser */
/** @typedef {import("playwright-core").BrowserContextOptions} ContextOptions */
/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ url: string, stop: () => Promise<void> }} Server */
/** @typedef {Record<string, string>} Files texts by path */
/** @typedef {Record<string, Files | Files[] | string>} Projects each project's files, those of each of its commits, or its tree */
/** @typedef {Server & { index: (projects: Projects) => void }} Tdgrok */
/** @typedef {"chromium" | "firefox"} BrowserName */

export const TDGROK = process.env.TDGROK_BIN ?? path.join(import.meta.dirname, "../target/debug/tdgrok");
export const PHONE = { width: 390, height: 844 };
export const DESKTOP = { width: 1440, height: 900 };

export const LLVM_TREE = path.join(process.env.TDGROK_CORPUS ?? path.join(homedir(), ".cache/tdgrok/corpus"), "llvm-19");

/**
 * @param {BrowserName} [name]
 * @returns {Promise<Browser>}
 */
export function startBrowser(name = "chromium") {
  const [program, variable] = name === "chromium" ? ["chromium", "CHROMIUM"] : ["firefox-esr", "FIREFOX"];
  const candidates = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, program));
  const executablePath = process.env[variable] ?? candidates.find(existsSync);
  assert(executablePath, `${program} is not on PATH; install it, or name a browser in ${variable}`);
  // This channel speaks WebDriver BiDi, and so needs no Firefox of Playwright's own.
  // Playwright is held at 1.64, since later ones send a command that Firefox ESR 153 does not know.
  return name === "chromium" ? chromium.launch({ executablePath }) : firefox.launch({ executablePath, channel: "moz-firefox" });
}

/**
 * @param {string} tree
 * @param {string} message
 */
function commit(tree, message) {
  for (const step of [["init"], ["add", "--all"], ["commit", "--message", message]]) {
    execFileSync("git", ["-C", tree, "-c", "user.name=The tests", "-c", "user.email=", ...step], { stdio: "pipe" });
  }
}

/**
 * Serves the demo and these projects under a prefix, which no script or link may forget.
 * @param {Projects} projects
 * @returns {Promise<Tdgrok>}
 */
export async function startServer(projects) {
  const folder = mkdtempSync(path.join(tmpdir(), "tdgrok-browser-"));
  const data = ["--data", path.join(folder, "data")];
  /** @param {Projects} changed */
  const index = (changed) => {
    for (const [project, files] of Object.entries(changed)) {
      const tree = typeof files === "string" ? files : path.join(folder, project);
      for (const written of typeof files === "string" ? [] : [files].flat()) {
        mkdirSync(tree, { recursive: true });
        for (const [name, text] of Object.entries(written)) writeFileSync(path.join(tree, name), text);
        if (Array.isArray(files)) commit(tree, `Write ${Object.keys(written).join(" and ")}`);
      }
      const history = Array.isArray(files) ? ["--history", String(files.length - 1)] : [];
      execFileSync(TDGROK, ["index", tree, "--name", project, ...history, ...data], { stdio: "pipe" });
    }
  };
  index(projects);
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
      return { url, stop, index };
    }
    said.push(line);
  }
  throw new Error(`the server did not start:\n${said.join("\n")}`);
}

/**
 * Starts browsers and a server for one file of tests. The function that it returns declares a test
 * for each browser, which is a {@link visit}. If a project's tree is missing, they are reported as not run.
 * @param {Projects} [projects]
 * @param {BrowserName[]} [names]
 */
export function pageTests(projects = {}, names = ["chromium"]) {
  const missing = Object.values(projects).find((tree) => typeof tree === "string" && !existsSync(tree));
  /** @type {Map<BrowserName, Browser>} */
  const browsers = new Map();
  /** @type {Tdgrok} */
  let server;
  before(async () => {
    if (missing) return;
    server = await startServer(projects);
    for (const name of names) browsers.set(name, await startBrowser(name));
  });
  after(() => Promise.all([...[...browsers.values()].map((browser) => browser.close()), server?.stop()]));

  /**
   * @param {string} title
   * @param {(page: Page, server: Tdgrok) => Promise<void>} body
   * @param {ContextOptions & { only?: BrowserName }} [options]
   */
  return (title, body, { only, ...options } = {}) => {
    for (const name of only ? [only] : names) {
      const run = () => visit(/** @type {Browser} */ (browsers.get(name)), server.url, (page) => body(page, server), options);
      test(names.length > 1 ? `${name}: ${title}` : title, { skip: missing && `NOT RUN: needs ${missing}` }, run);
    }
  };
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
