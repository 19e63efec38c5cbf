// Saves a picture of each kind of page: light, dark, and on a phone. Usage: node screenshots.js FOLDER
import path from "node:path";

import { KINDS, PROJECTS, unlistedKinds } from "./kinds.js";
import { DESKTOP, PHONE, startBrowser, startServer } from "./support.js";

/** @type {Record<string, import("./support.js").ContextOptions>} */
const LOOKS = {
  light: { viewport: DESKTOP, colorScheme: "light" },
  dark: { viewport: DESKTOP, colorScheme: "dark" },
  phone: { viewport: PHONE, colorScheme: "light" },
};

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: node screenshots.js FOLDER");
const browser = await startBrowser();
const server = await startServer(PROJECTS);
try {
  const kinds = { ...KINDS, ...(await unlistedKinds(server.url)) };
  for (const [look, options] of Object.entries(LOOKS)) {
    const page = await browser.newPage({ baseURL: server.url, ...options });
    for (const [kind, url] of Object.entries(kinds)) {
      await page.goto(`./${url}`);
      await page.screenshot({ path: path.join(folder, `${kind}-${look}.png`) });
    }
  }
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
