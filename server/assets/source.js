// The source view: selected lines, and the windows in which a huge file arrives.
"use strict";
{
  /** More windows than this are dropped from the far end, so that scrolling never slows. */
  const KEPT_WINDOWS = 8;
  const LINES = /^#L?(\d+)(?:-L?(\d+))?$/;

  /** @param {HTMLElement} code */
  const attach = (code) => {
    const lineCount = Number(code.dataset.lines);
    const windowLines = Number(code.dataset.windowLines);
    const windowUrl = code.dataset.windowUrl;
    const earlier = document.getElementById("earlier-lines");
    const later = document.getElementById("later-lines");
    let loading = Promise.resolve();

    /** @returns {[number, number] | undefined} */
    const selection = () => {
      const match = LINES.exec(location.hash || `#${new URLSearchParams(location.search).get("line")}`);
      if (!match) return undefined;
      const ends = [match[1], match[2] ?? match[1]].map((line) => Math.max(1, Math.min(Number(line), lineCount)));
      return [Math.min(...ends), Math.max(...ends)];
    };

    const markSelection = () => {
      const [first, last] = selection() ?? [0, 0];
      for (const line of code.querySelectorAll(".selected")) line.classList.remove("selected");
      if (first === 0) return;
      for (const line of code.querySelectorAll(".line")) {
        if (Number(line.id) >= first && Number(line.id) <= last) line.classList.add("selected");
      }
    };

    /** @returns {[number, number]} the first and last line that are loaded */
    const loaded = () => [
      Number(code.firstElementChild?.getAttribute("data-first")),
      Number(code.lastElementChild?.getAttribute("data-last")),
    ];

    /**
     * Fetches the window that holds a line. If the project was indexed again, the page starts afresh.
     * @param {number} line
     */
    const fetchWindow = async (line) => {
      const reply = await fetch(`${windowUrl}&line=${line}`);
      if (reply.status === 410) location.replace(`?line=${line}#${line}`);
      if (!reply.ok) throw new Error(`lines from ${line}: ${reply.statusText}`);
      const template = document.createElement("template");
      template.innerHTML = await reply.text();
      return template.content;
    };

    /**
     * Runs one change of the windows at a time. After a failure the plain links still work.
     * @param {() => Promise<void>} change
     */
    const inTurn = (change) => {
      loading = loading.then(change).catch(console.warn);
    };

    const updateEnds = () => {
      if (!earlier || !later) return;
      const [first, last] = loaded();
      earlier.hidden = first === 1;
      earlier.setAttribute("href", `?line=${first - 1}#${first - 1}`);
      later.hidden = last === lineCount;
      later.setAttribute("href", `?line=${last + 1}#${last + 1}`);
      // Observing anew reports an end that is still in view.
      ends.disconnect();
      ends.observe(earlier);
      ends.observe(later);
    };

    /** @param {boolean} upward */
    const extend = async (upward) => {
      const [first, last] = loaded();
      const link = upward ? earlier : later;
      if (!link || link.hidden || Math.abs(link.getBoundingClientRect().top) > 3 * innerHeight) return;
      const lines = await fetchWindow(upward ? first - windowLines : last + 1);
      const anchor = upward ? code.firstElementChild : code.lastElementChild;
      const before = anchor?.getBoundingClientRect().top ?? 0;
      if (upward) code.prepend(lines);
      else code.append(lines);
      if (code.childElementCount > KEPT_WINDOWS) (upward ? code.lastElementChild : code.firstElementChild)?.remove();
      updateEnds();
      markSelection();
      scrollBy(0, (anchor?.getBoundingClientRect().top ?? 0) - before);
    };

    const ends = new IntersectionObserver(
      (entries) => {
        for (const entry of entries) if (entry.isIntersecting) inTurn(() => extend(entry.target === earlier));
      },
      { rootMargin: "100% 0px" },
    );

    const followHash = async () => {
      const [first] = selection() ?? [];
      if (first === undefined) {
        // A name that has no anchor here is computed, or lies in another window: the server knows.
        const name = decodeURIComponent(location.hash.slice(1));
        const known = name === "" || document.getElementById(name) || location.search.includes("symbol=");
        if (!known && code.dataset.findsSymbols) location.replace(`?symbol=${encodeURIComponent(name)}`);
      } else if (windowUrl && !document.getElementById(String(first))) {
        code.replaceChildren(await fetchWindow(first));
      }
      updateEnds();
      markSelection();
      if (first !== undefined) document.getElementById(String(first))?.scrollIntoView();
    };

    code.addEventListener("click", (event) => {
      const number = event.target instanceof Element && event.target.closest("a.n");
      if (!number || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      const line = Number(number.textContent);
      const [from] = (event.shiftKey && selection()) || [line];
      const hash = from === line ? `#${line}` : `#${Math.min(from, line)}-${Math.max(from, line)}`;
      // Setting the hash moves `:target` along; the reader's place on the screen stays.
      const top = scrollY;
      clicked = location.hash !== hash;
      location.replace(hash);
      scrollTo(0, top);
      markSelection();
    });
    let clicked = false;
    addEventListener("hashchange", () => {
      if (!clicked) inTurn(followHash);
      clicked = false;
    });

    const goToLine = document.getElementById("go-to-line");
    goToLine?.addEventListener("submit", (event) => {
      const input = goToLine.querySelector("input");
      if (!input) return;
      event.preventDefault();
      location.hash = input.value;
      input.value = "";
      input.blur();
    });

    // After Back or a reload the browser restores the place itself, unless the line is not loaded.
    const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    if (navigation?.type === "navigate" || windowUrl) inTurn(followHash);
    else markSelection();
  };

  const code = document.getElementById("source-code");
  if (code) attach(code);

  // A huge file's outline is fetched when it is first opened. If that fails, its link remains.
  const outline = document.getElementById("distant-outline");
  const fetchOutline = async () => {
    const reply = await fetch(outline?.querySelector("a")?.href ?? "");
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const entries = page.getElementById("outline-entries");
    if (entries) outline?.querySelector("ul")?.replaceChildren(...entries.children);
    outline?.querySelector("input")?.dispatchEvent(new Event("input", { bubbles: true }));
  };
  outline?.addEventListener("toggle", () => fetchOutline().catch(console.warn), { once: true });

  // On a phone the sidebar is above the code, which it would push off the screen if it were open.
  if (matchMedia("(max-width: 64rem)").matches) {
    for (const panel of document.querySelectorAll(".sidebar details")) panel.removeAttribute("open");
  }
}
