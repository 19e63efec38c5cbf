// A mirror's own pages: packed records and symbols, the name search, and the way to the server.
// server/src/export/shard.rs describes the data.
"use strict";
{
  const SHELVES = ["record", "symbol", "choice", "topic"];
  const MATCHES_PER_PAGE = 300;

  /** @typedef {{ pieces: (string | number[])[], pages: Record<string, [string, number]> }} Shard */
  /** @typedef {{ kind: string, place: string, prefix: string, names: [string, string | null][] }} Group */
  /** @typedef {{ rank: number, name: string, rest: string | null, group: Group }} Match */

  const query = new URLSearchParams(location.search);
  const serverLink = document.getElementById("server-link");

  /** @param {...(string | Node)} message */
  const say = (...message) => document.getElementById("mirror-status")?.replaceChildren(...message);

  /**
   * @param {string} tag
   * @param {Record<string, string>} attributes
   * @param {...(string | Node)} children
   */
  const element = (tag, attributes, ...children) => {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  };

  /**
   * Reads a file of data by running it, which is the one way that `file://` allows.
   * @param {string} path
   * @returns {Promise<any>}
   */
  const load = async (path) => {
    const version = document.querySelector("[data-version]")?.getAttribute("data-version");
    const script = element("script", { src: `data/${path}.js?v=${version}` });
    await new Promise((resolve, reject) => {
      script.onload = resolve;
      script.onerror = () => reject(new Error(`data/${path}.js is missing from this copy of the mirror`));
      document.head.append(script);
    });
    script.remove();
    const bytes = Uint8Array.from(atob(script.dataset.packed ?? ""), (byte) => byte.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  };

  /** @param {HTMLElement} placeholder */
  const showDetail = async (placeholder) => {
    const shelf = SHELVES.find((name) => query.has(name));
    if (!shelf) return say("Follow a name in the source, or search for one.");
    const key = query.get(shelf) ?? "";
    say("Loading…");
    /** @type {string[]} */
    const firstKeys = await load(`${shelf}/index`);
    const number = firstKeys.filter((first) => first <= key).length - 1;
    /** @type {Shard | undefined} */
    const shard = number < 0 ? undefined : await load(`${shelf}/${number}`);
    if (!shard || !Object.hasOwn(shard.pages, key)) {
      const search = `search.html?${new URLSearchParams({ full: key.split(":").at(-1) ?? "" })}`;
      return say("This mirror has no ", element("code", {}, key), ". ", element("a", { href: search }, "Search for it."));
    }

    /** @type {(id: number) => string} */
    const html = (id) => {
      const piece = shard.pieces[id];
      return typeof piece === "string" ? piece : piece.map(html).join("");
    };
    const [title, content] = shard.pages[key];
    document.title = title + document.title.slice(document.title.indexOf(" · "));
    placeholder.outerHTML = html(content);
    // The anchor was not there when the browser first looked for it.
    if (location.hash) location.replace(location.hash);
    dispatchEvent(new Event("hashchange"));
  };

  /**
   * Finds the names that have all the words. An exact match comes first, and then those that start so.
   * @param {Group[]} groups
   * @param {string} typed
   * @returns {Match[]}
   */
  const findNames = (groups, typed) => {
    /** @param {string} word */
    const pattern = (word) => {
      // Each part between stars is matched where it first fits, so no query backtracks for long.
      const parts = word.split("*").map((part) => new RegExp(part.replace(/[^\w?]/g, "\\$&").replaceAll("?", "."), "g"));
      return (/** @type {string} */ name) => {
        let from = 0;
        return parts.every((part) => {
          part.lastIndex = from;
          const found = part.test(name);
          from = part.lastIndex;
          return found;
        });
      };
    };
    const wanted = typed.toLowerCase();
    const words = wanted.split(/\s+/).map(pattern);
    const matches = [];
    for (const group of groups) {
      for (const [name, rest] of group.names) {
        const folded = name.toLowerCase();
        // A record also goes by the name that C++ gives it, as in `RISCV::ADDI`.
        const full = group.kind === "record" && wanted.includes("::") ? `${group.place.toLowerCase()}::${folded}` : folded;
        if (!words.every((fits) => fits(full))) continue;
        const ranks = [name === typed, full === wanted, folded.endsWith(`::${wanted}`), folded.startsWith(wanted), true];
        matches.push({ rank: ranks.indexOf(true), name, rest, group });
      }
    }
    return matches.sort((left, right) => left.rank - right.rank || left.name.length - right.name.length);
  };

  /** @param {HTMLElement} page */
  const showSearch = async (page) => {
    const typed = (query.get("full") ?? "").trim();
    const box = document.querySelector("input[name=full]");
    if (box instanceof HTMLInputElement) box.value = typed;
    if (!typed) return say("Type any part of a name in the search box.");
    if (serverLink instanceof HTMLAnchorElement) {
      serverLink.href += `search?${new URLSearchParams({ full: typed, project: serverLink.dataset.project ?? "" })}`;
    }
    document.title = `${typed} · ${document.title}`;
    say("Searching…");
    const groups = await load("names");
    let matches = findNames(groups, typed);
    // A line from a listing has operands after its mnemonic, and in PTX has modifiers within it.
    for (let word = typed.split(/\s/)[0]; matches.length === 0 && word; word = word.replace(/\.?[^.]*$/, "")) {
      matches = findNames(groups, word).filter(({ rank, group }) => rank < 2 && group.kind === "mnemonic");
    }
    const start = Math.max(0, Math.min(Number(query.get("start")) || 0, matches.length));
    const rows = matches.slice(start, start + MATCHES_PER_PAGE).map(({ name, rest, group }) => {
      const link = element("a", { class: "result", href: group.prefix + (rest ?? name) }, element("code", {}, name));
      const cells = [group.kind, group.place].map((text) => element("td", { class: "muted" }, text));
      return element("tr", {}, element("th", { scope: "row" }, link), ...cells);
    });
    page.querySelector("tbody")?.replaceChildren(...rows);
    page.querySelector("table")?.toggleAttribute("hidden", rows.length === 0);
    const total = `${matches.length.toLocaleString("en")} ${matches.length === 1 ? "match" : "matches"}`;
    say(rows.length < matches.length ? `${start + 1}–${start + rows.length} of ${total}` : total);
    /** @type {(rel: string, key: string, label: string, from: number) => HTMLElement} */
    const turn = (rel, key, label, from) =>
      element("a", { class: "button", rel, "data-key": key, href: `?${new URLSearchParams({ full: typed, start: String(from) })}` }, label);
    const pager = element("p", { class: "pager" });
    if (start > 0) pager.append(turn("prev", "[", "← Previous", Math.max(0, start - MATCHES_PER_PAGE)));
    if (start + rows.length < matches.length) pager.append(turn("next", "]", "Next →", start + MATCHES_PER_PAGE));
    page.querySelector("table")?.after(pager);
  };

  /** @param {Error} error */
  const fail = (error) => say(`Cannot show this page: ${error.message}.`);

  const detail = document.getElementById("mirror-detail");
  if (detail) showDetail(detail).catch(fail);
  const search = document.getElementById("mirror-search");
  if (search) showSearch(search).catch(fail);
  // The server's address ends in a slash, so whatever follows it stays on that server.
  else if (serverLink instanceof HTMLAnchorElement) serverLink.href += (query.get("page") ?? "").replace(/^\//, "");
}
