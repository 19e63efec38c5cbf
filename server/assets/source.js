// The source view: selected lines, the reader's place, and the windows in which a huge file arrives.
"use strict";
{
  /** More windows than this are dropped from the far end, so that scrolling never slows. */
  const KEPT_WINDOWS = 8;
  const RETRY_PAUSE_MS = 3000;
  const SCROLL_PAUSE_MS = 100;
  const SETTLING_FRAMES = 3;
  const LINES = /^#L?(\d+)(?:-L?(\d+))?$/;

  /** @param {HTMLElement} code */
  const attach = (code) => {
    const lineCount = Number(code.dataset.lines);
    const windowLines = Number(code.dataset.windowLines);
    const windowUrl = code.dataset.windowUrl;
    const earlier = document.getElementById("earlier-lines");
    const later = document.getElementById("later-lines");
    const failure = document.getElementById("window-failure");
    let loading = Promise.resolve();
    /** The change of windows that failed last. */
    let failed = async () => {};
    /** Until the page is where it should be, its place is not worth keeping. */
    let isSettled = false;
    let keepTimer = 0;

    /** @returns {[number, number] | undefined} */
    const selection = () => {
      const match = LINES.exec(location.hash || `#${new URLSearchParams(location.search).get("line")}`);
      if (!match) return undefined;
      const ends = [match[1], match[2] ?? match[1]].map((line) => Math.max(1, Math.min(Number(line), lineCount)));
      return [Math.min(...ends), Math.max(...ends)];
    };

    const markSelection = () => {
      const [first, last] = selection() ?? [0, 0];
      code.classList.toggle("has-selection", first > 0);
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
     * @returns {Promise<DocumentFragment>}
     */
    const fetchWindow = async (line) => {
      const reply = await fetch(`${windowUrl}&line=${line}`);
      if (reply.status === 410) {
        keepPlace();
        isSettled = false;
        history.replaceState({ ...history.state, isRenewed: true }, "");
        location.reload();
        return new Promise(() => {});
      }
      if (!reply.ok) throw new Error(reply.statusText);
      const template = document.createElement("template");
      template.innerHTML = await reply.text();
      return template.content;
    };

    /**
     * Runs one change of the windows at a time. One that fails is told of, and tried again.
     * @param {() => Promise<void>} change
     */
    const inTurn = (change) => {
      loading = loading.then(change).catch(() => {
        failed = change;
        failure?.removeAttribute("hidden");
        setTimeout(retry, RETRY_PAUSE_MS);
      });
    };

    const retry = () => {
      if (failure && !failure.hidden) inTurn(failed);
    };
    failure?.querySelector("button")?.addEventListener("click", retry);

    /**
     * Notes the first line on the screen. A browser restores a place in pixels, which are other
     * lines next time, since lines that it has not drawn yet have a guessed height.
     */
    const keepPlace = () => {
      /** @param {Element} element */
      const isShown = (element) => element.getBoundingClientRect().bottom > 0;
      const line = [...([...code.querySelectorAll(".block")].find(isShown) ?? code).querySelectorAll(".line")].find(isShown);
      if (!isSettled || !line) return;
      history.replaceState({ line: Number(line.id), top: line.getBoundingClientRect().top }, "");
    };

    /**
     * Puts a line `top` pixels down the screen, and holds it there while the lines near it are drawn.
     * @param {number} number
     * @param {number} top
     */
    const goTo = async (number, top) => {
      const id = String(Math.min(number, lineCount));
      if (windowUrl && !document.getElementById(id)) code.replaceChildren(await fetchWindow(number));
      failure?.setAttribute("hidden", "");
      updateEnds();
      markSelection();
      // A line can lie below the guessed end of its block, and scrolling there would not draw it.
      const block = document.getElementById(id)?.closest(".block");
      for (const near of [block?.previousElementSibling, block]) near?.classList.add("drawn");
      for (let frame = 0; frame < SETTLING_FRAMES; frame++) {
        scrollBy(0, (document.getElementById(id)?.getBoundingClientRect().top ?? top) - top);
        if (!document.hidden) await new Promise(requestAnimationFrame);
      }
    };

    /** @param {number} line */
    const addressOf = (line) => `?${new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), line: String(line) })}#${line}`;

    const updateEnds = () => {
      if (!earlier || !later) return;
      const [first, last] = loaded();
      earlier.hidden = first === 1;
      earlier.setAttribute("href", addressOf(first - 1));
      later.hidden = last === lineCount;
      later.setAttribute("href", addressOf(last + 1));
      // Observing anew reports an end that is still in view.
      ends.disconnect();
      ends.observe(earlier);
      ends.observe(later);
    };

    /** @param {boolean} upward */
    const extend = async (upward) => {
      const [first, last] = loaded();
      const link = upward ? earlier : later;
      if (!link || link.hidden || Math.abs(link.getBoundingClientRect().top) > 3 * innerHeight) return failure?.setAttribute("hidden", "");
      const lines = await fetchWindow(upward ? first - windowLines : last + 1);
      failure?.setAttribute("hidden", "");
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
      const name = decodeURIComponent(location.hash.slice(1));
      const first = selection()?.[0] ?? Number(document.getElementById(name)?.closest(".line")?.id ?? 0);
      if (first > 0) return goTo(first, 0.3 * innerHeight);
      // A name that has no anchor here is computed, or lies in another window: the server knows.
      const query = new URLSearchParams(location.search);
      if (name && !document.getElementById(name) && !query.has("symbol") && code.dataset.findsSymbols) {
        query.set("symbol", name);
        location.replace(`?${query}`);
      }
      updateEnds();
      markSelection();
    };

    /** Goes to the place that this entry of the history was left at, or else to its anchor. */
    const arrive = () => {
      const place = history.state;
      isSettled = false;
      inTurn(async () => {
        await (place?.line ? goTo(place.line, place.top) : followHash());
        isSettled = true;
        keepPlace();
      });
    };

    code.addEventListener("click", (event) => {
      const number = event.target instanceof Element && event.target.closest("a.n");
      if (!number || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      const line = Number(number.textContent);
      const [from] = (event.shiftKey && selection()) || [line];
      const hash = from === line ? `#${line}` : `#${Math.min(from, line)}-${Math.max(from, line)}`;
      history.replaceState(history.state, "", hash);
      markSelection();
    });

    const goToLine = document.getElementById("go-to-line");
    goToLine?.addEventListener("submit", (event) => {
      const input = goToLine.querySelector("input");
      if (!input) return;
      event.preventDefault();
      keepPlace();
      history.pushState(null, "", `#${input.value}`);
      arrive();
      input.value = "";
      input.blur();
    });

    history.scrollRestoration = "manual";
    // A link to an anchor of this page fires it too, and not only Back and Forward.
    addEventListener("popstate", arrive);
    addEventListener("scroll", () => {
      clearTimeout(keepTimer);
      keepTimer = setTimeout(keepPlace, SCROLL_PAUSE_MS);
    });
    for (const leaving of ["click", "beforeunload"]) addEventListener(leaving, keepPlace, { capture: true });
    document.getElementById("index-renewed")?.toggleAttribute("hidden", !history.state?.isRenewed);
    arrive();
  };

  const code = document.getElementById("source-code");
  if (code) attach(code);

  const renewed = document.getElementById("index-renewed");
  renewed?.querySelector("button")?.addEventListener("click", () => renewed.remove());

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
