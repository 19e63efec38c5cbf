// Exports the demo, and offers the mirror as a folder and behind nginx.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

import { TDGROK } from "./support.js";

/**
 * @param {string} folder where to put the index and the mirror
 * @param {string[]} options
 * @returns {string} the mirror's folder
 */
export function exportDemo(folder, options) {
  const data = ["--data", path.join(folder, "data")];
  const mirror = path.join(folder, "a mirror");
  execFileSync(TDGROK, ["index", path.join(import.meta.dirname, "../demo"), ...data], { stdio: "pipe" });
  execFileSync(TDGROK, ["export", mirror, ...data, ...options], { stdio: "pipe" });
  return mirror;
}

/**
 * Serves a mirror under a sub-path on loopback, with a policy that allows nothing but its own files.
 * @param {string} folder where nginx may write
 * @param {string} mirror
 * @returns {Promise<import("./support.js").Server>}
 */
export async function startNginx(folder, mirror) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");

  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const config = path.join(folder, "nginx.conf");
  writeFileSync(
    config,
    `daemon off; master_process off; pid nginx.pid; events {}
     http {
       include /etc/nginx/mime.types; access_log off; ${scratch.join(" ")}
       server {
         listen 127.0.0.1:${port};
         add_header Content-Security-Policy "default-src 'self'";
         location /docs/isa/ { alias "${mirror}/"; }
       }
     }`,
  );
  const nginx = spawn("nginx", ["-e", "stderr", "-p", folder, "-c", config], { stdio: "inherit" });
  await once(nginx, "spawn");
  const exited = once(nginx, "exit");
  const url = `http://127.0.0.1:${port}/docs/isa/`;
  while (!(await fetch(url).catch(() => false))) {
    if (nginx.exitCode !== null) throw new Error("nginx did not start");
    await setTimeout(20);
  }
  const stop = async () => {
    nginx.kill();
    await exited;
  };
  return { url, stop };
}
