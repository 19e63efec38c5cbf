// Makes the workbench's plain form answer as one types. The server still draws everything.
"use strict";
{
  const TYPING_PAUSE_MS = 80;
  /** Longer input goes by POST, and stays out of the address bar. */
  const LONGEST_QUERY = 6000;

  /** @param {HTMLFormElement} form */
  const attach = (form) => {
    let edited = form.dataset.from ?? "text";
    let request = new AbortController();
    let timer = 0;

    /**
     * Takes over what the reply changed, leaving alone the pane that is being typed in.
     * @param {Document} page
     * @param {boolean} bothPanes
     */
    const adopt = (page, bothPanes) => {
      const focused = document.activeElement?.id;
      for (const part of document.querySelectorAll("[data-live]")) {
        part.replaceChildren(...(page.getElementById(part.id)?.childNodes ?? []));
      }
      for (const pane of form.querySelectorAll("textarea")) {
        const fresh = page.getElementById(pane.id);
        if (!(fresh instanceof HTMLTextAreaElement)) continue;
        if (bothPanes || pane.name !== edited) pane.value = fresh.value;
      }
      if (focused) document.getElementById(focused)?.focus();
    };

    /** @param {string} [flip] the bit to flip */
    const update = async (flip) => {
      const fields = new FormData(form);
      const query = new URLSearchParams();
      for (const name of ["target", "cpu", "features", edited]) {
        const value = String(fields.get(name) ?? "");
        if (value || name === edited) query.set(name, value);
      }
      if (flip) query.set("flip", flip);

      request.abort();
      request = new AbortController();
      const { signal } = request;
      const fitsUrl = query.toString().length <= LONGEST_QUERY;
      const status = document.getElementById("bench-status");
      try {
        const reply = await (fitsUrl
          ? fetch(`${form.action}?${query}`, { signal })
          : fetch(form.action, { method: "POST", body: query, signal }));
        const page = new DOMParser().parseFromString(await reply.text(), "text/html");
        if (!page.getElementById(form.id)) {
          status?.replaceChildren(page.querySelector(".notice")?.textContent ?? reply.statusText);
          return;
        }
        adopt(page, flip !== undefined);
        if (fitsUrl) history.replaceState(null, "", reply.url);
      } catch {
        if (!signal.aborted) status?.replaceChildren("The server did not answer.");
      }
    };

    form.addEventListener("input", ({ target }) => {
      if (target instanceof HTMLSelectElement && target.name === "target") {
        // Another target has other CPUs, features and instructions.
        return location.assign(`${form.action}?target=${encodeURIComponent(target.value)}`);
      }
      if (target instanceof HTMLTextAreaElement) edited = target.name;
      clearTimeout(timer);
      timer = setTimeout(() => update(), TYPING_PAUSE_MS);
    });

    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const button = event.submitter instanceof HTMLButtonElement ? event.submitter : undefined;
      const flip = button?.name === "flip" ? button.value : undefined;
      if (flip) edited = "bytes";
      else if (button?.name === "from" && button.id !== "bench-apply") edited = button.value;
      update(flip);
    });
  };

  const form = document.getElementById("bench-form");
  if (form instanceof HTMLFormElement) attach(form);
}
