// Makes the workbench's plain form answer as one types. The server still draws everything.
"use strict";
{
  const TYPING_PAUSE_MS = 80;
  /** Longer input goes by POST, and is kept in the tab's history in place of the address bar. */
  const LONGEST_QUERY = 6000;

  /** @param {HTMLFormElement} form */
  const attach = (form) => {
    let request = new AbortController();
    let timer = 0;
    /** Flips and fixes each build on the one before, so they wait for their turn. */
    let changes = Promise.resolve();

    /** @type {(name: string, within?: ParentNode) => HTMLInputElement | HTMLTextAreaElement} */
    const field = (name, within = form) => /** @type {HTMLInputElement} */ (within.querySelector(`:is(input, select, textarea)[name=${name}]`));
    const source = field("source");
    /** Only some targets have a menu of modes or of syntaxes. */
    const options = ["triple", "cpu", "features", "syntax"].filter((name) => field(name));

    /** The query that holds the whole view. */
    const view = () => {
      const query = new URLSearchParams();
      for (const name of ["target", ...options, source.value]) {
        if (field(name).value || name === source.value) query.set(name, field(name).value);
      }
      return query;
    };

    /** @param {URLSearchParams} query */
    const fitsUrl = (query) => query.toString().length <= LONGEST_QUERY;

    /** @param {"pushState" | "replaceState"} how */
    const remember = (how) => {
      const [query, shown] = [view(), view()];
      if (!fitsUrl(query)) shown.set(source.value, "");
      document.getElementById("bench-too-long")?.toggleAttribute("hidden", fitsUrl(query));
      try {
        history[how]({ view: query.toString() }, "", `${form.action}?${shown}`);
      } catch {
        // A browser refuses very many changes in a short time. The next reply tries again.
      }
    };

    /**
     * Gives the server's page for a query, or says beside the input why there is none.
     * @param {URLSearchParams} query
     * @param {AbortSignal} [signal]
     */
    const ask = async (query, signal) => {
      /** @param {string} textContent */
      const fail = (textContent) => {
        const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent });
        document.getElementById("bench-status")?.replaceChildren(notice);
      };
      try {
        const reply = await (fitsUrl(query)
          ? fetch(`${form.action}?${query}`, { signal })
          : fetch(form.action, { method: "POST", body: query, signal }));
        const page = new DOMParser().parseFromString(await reply.text(), "text/html");
        if (page.getElementById(form.id)) return page;
        fail(page.querySelector(".notice")?.textContent ?? reply.statusText);
      } catch {
        if (!signal?.aborted) fail("The server did not answer.");
      }
      return undefined;
    };

    /**
     * Takes over a page's results, and the values of some of its fields.
     * @param {Document} page
     * @param {string[]} names
     */
    const adopt = (page, names) => {
      const focused = document.activeElement?.id;
      for (const name of names) field(name).value = field(name, page)?.value ?? "";
      for (const part of document.querySelectorAll("[data-live]")) {
        part.replaceChildren(...(page.getElementById(part.id)?.childNodes ?? []));
      }
      if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    };

    const stopRefreshing = () => {
      clearTimeout(timer);
      request.abort();
    };

    const refresh = async () => {
      stopRefreshing();
      request = new AbortController();
      const page = await ask(view(), request.signal);
      if (!page) return;
      // A CPU or a feature can bring a mode of its own.
      const mode = options.filter((name) => name === "triple");
      adopt(page, [source.value === "text" ? "bytes" : "text", ...mode]);
      remember("replaceState");
    };

    /**
     * Has the server change the view, in a step that Back undoes.
     * @param {string} name
     * @param {string} value
     */
    const change = async (name, value) => {
      stopRefreshing();
      const before = view().toString();
      const page = await ask(new URLSearchParams([...view(), [name, value]]));
      // What was typed meanwhile counts for more.
      if (!page || view().toString() !== before) return;
      remember("replaceState");
      adopt(page, [...options, "text", "bytes"]);
      remember("pushState");
    };

    /** Shows the view that this entry of the history holds. */
    const restore = () => {
      if (!history.state?.view) return;
      const query = new URLSearchParams(history.state.view);
      source.value = query.has("bytes") ? "bytes" : "text";
      for (const name of ["target", ...options, source.value]) field(name).value = query.get(name) ?? "";
      refresh();
    };

    /** Another target has other CPUs and features, so it needs a new page. */
    const changeTarget = () => {
      const query = new URLSearchParams({ target: field("target").value, [source.value]: field(source.value).value });
      if (fitsUrl(query)) return location.assign(`${form.action}?${query}`);
      form.method = "post";
      form.submit();
    };

    /** @param {number} number */
    const selectLine = (number) => {
      const pane = field(source.value);
      const lines = pane.value.split("\n");
      const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
      pane.focus();
      pane.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
      pane.scrollTop = (pane.scrollHeight * (number - 0.5)) / lines.length - pane.clientHeight / 2;
    };

    form.addEventListener("input", ({ target }) => {
      stopRefreshing();
      if (target === field("target")) return changeTarget();
      if (target instanceof HTMLTextAreaElement) source.value = target.name;
      remember("replaceState");
      timer = setTimeout(refresh, TYPING_PAUSE_MS);
    });

    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const { name = "", value = "" } = event.submitter instanceof HTMLButtonElement ? event.submitter : {};
      if (name === "from") source.value = value;
      if (name === "flip" || name === "fix") changes = changes.then(() => change(name, value));
      else refresh();
    });

    form.addEventListener("click", (event) => {
      const link = event.target instanceof Element && event.target.closest("a[data-line]");
      if (!(link instanceof HTMLElement)) return;
      event.preventDefault();
      selectLine(Number(link.dataset.line));
    });

    addEventListener("popstate", () => history.state?.view !== view().toString() && restore());
    addEventListener("pageshow", () => {
      if (history.state?.view && history.state.view !== view().toString()) restore();
      else if (!fitsUrl(view())) remember("replaceState");
    });
  };

  const form = document.getElementById("bench-form");
  if (form instanceof HTMLFormElement) attach(form);
}
