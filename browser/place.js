// Steps after which the reader must be where they were, for any long file.
import assert from "node:assert/strict";

/** @typedef {import("./support.js").Page} Page */

/** Runs in the page, and gives the line in the middle of the screen. */
const middleLine = () => Number(document.elementFromPoint(innerWidth / 3, innerHeight / 2)?.closest(".line")?.id);

/**
 * Waits until the page has stopped moving.
 * @param {Page} page
 * @returns {Promise<number>} the line in the middle of the screen
 */
export async function restingLine(page) {
  for (let [last, still] = [0, 0]; ; ) {
    await page.waitForTimeout(80);
    const line = await page.evaluate(middleLine);
    [last, still] = [line, line === last ? still + 1 : 0];
    if (still === 3) return line;
  }
}

/**
 * @param {Page} page
 * @param {number} line
 */
async function untilAt(page, line) {
  let shown = NaN;
  for (let tries = 0; tries < 100 && !(Math.abs(shown - line) <= 1); tries++) {
    await page.waitForTimeout(100);
    // There is no page to ask while the browser navigates.
    shown = await page.evaluate(middleLine).catch(() => NaN);
  }
  assert(Math.abs(shown - line) <= 1, `the page shows line ${shown}, not ${line}`);
}

/**
 * Scrolls down a screen at a time, as a reader does, so that the lines on the way are drawn.
 * @param {Page} page
 * @param {number} line
 */
export async function scrollTo(page, line) {
  while (!((await page.evaluate(middleLine)) >= line)) {
    await page.evaluate(() => (scrollBy(0, innerHeight / 2), new Promise(requestAnimationFrame)));
  }
  return restingLine(page);
}

/**
 * Opens a file at one line, scrolls to another, and leaves and comes back in each way.
 * @param {Page} page
 * @param {string} url
 * @param {number} line
 */
export async function checkBackAndReload(page, url, line) {
  await page.goto(url);
  await page.locator(".selected").waitFor();
  const place = await scrollTo(page, line);
  for (const link of ["a[data-s]:not(.definition)", "a.definition"]) {
    const before = await page.evaluate("location.href");
    const name = await page.evaluateHandle(
      (selector) => [...document.querySelectorAll(`.line ${selector}`)].find((it) => it.getBoundingClientRect().top > 150 && it.getBoundingClientRect().top < innerHeight),
      link,
    );
    // A script that leaves the page at once may be gone before it can answer.
    await name.evaluate((it) => setTimeout(() => it instanceof HTMLElement && it.click()));
    await page.waitForFunction((old) => location.href !== old && document.readyState === "complete", before);
    await page.waitForTimeout(200);
    await page.evaluate("setTimeout(() => history.back())");
    await untilAt(page, place);
    assert.equal(await restingLine(page), place);
  }
  await page.reload();
  await untilAt(page, place);
}

/**
 * @param {Page} page
 * @param {string} url
 */
export async function checkTypingStaysStill(page, url) {
  await page.goto(url);
  await page.locator(".selected").waitFor();
  const place = await restingLine(page);
  for (const [key, text] of [["/", "some words"], ["g", "12345"]]) {
    await page.keyboard.press(key);
    await page.keyboard.type(text, { delay: 15 });
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    assert.equal(await restingLine(page), place);
  }
}
