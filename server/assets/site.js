// Keys and list filters, on every page.
"use strict";
{
  /** @returns {number} how much of the top of the screen the bars that stay there cover */
  const coveredHeight = () =>
    Math.max(0, ...[...document.querySelectorAll(".masthead, .toolbar")].map((bar) => bar.getBoundingClientRect().bottom));

  /** @param {Element} element */
  const isInView = (element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    return height > 0 && bottom > coveredHeight() && top < innerHeight;
  };

  /**
   * Moves the focus through the page's results. If the reader has scrolled away from it, the move
   * starts from what is on the screen.
   * @param {1 | -1} step
   */
  const stepThroughResults = (step) => {
    const results = [...document.querySelectorAll("main :is(a.hit, a.result):not([hidden] *)")];
    const current = results.findIndex((result) => result === document.activeElement && isInView(result));
    const first = () => results.find((result) => result.checkVisibility() && result.getBoundingClientRect().top >= coveredHeight());
    const next = current < 0 ? (first() ?? results.at(-1)) : results[current + step];
    if (!(next instanceof HTMLElement)) return;
    next.closest("details")?.setAttribute("open", "");
    next.focus();
  };

  // After a page of scrolling, a browser's Tab would go on from a focus that is far away.
  document.addEventListener("keydown", (event) => {
    const focused = document.activeElement ?? document.body;
    const isStranded = focused === document.body ? scrollY > 0 : focused.closest("main") && !focused.closest(".toolbar") && !isInView(focused);
    if (event.key !== "Tab" || event.defaultPrevented || !isStranded) return;
    // Asking for a place lays out a block that the browser had skipped, so far ones are not asked.
    const stops = [...document.querySelectorAll("main :is(a[href], button, summary):not(.toolbar *, .sidebar *, .block *), .block")];
    const shown = stops.filter(isInView).flatMap((stop) => (stop.matches(".block") ? [...stop.querySelectorAll("a")].filter(isInView) : stop));
    const next = shown.at(event.shiftKey ? -1 : 0);
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus({ preventScroll: true });
  });

  /**
   * An element claims a key with `data-key`: a field takes the focus, a link is followed.
   * @param {HTMLElement} element
   */
  const activate = (element) => {
    if (!(element instanceof HTMLInputElement)) return element.click();
    element.closest("details")?.setAttribute("open", "");
    element.focus();
    element.select();
  };

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const field = event.target instanceof HTMLElement && event.target.closest("input, textarea, select");
    if (field instanceof HTMLElement) {
      if (event.key === "Escape") field.blur();
      return;
    }
    const claimant = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (claimant instanceof HTMLElement) activate(claimant);
    else if (event.key === "j") stepThroughResults(1);
    else if (event.key === "k") stepThroughResults(-1);
    else return;
    event.preventDefault();
  });

  // `<input data-filter="ID ID">` hides the children of those elements whose `data-name`, or else
  // whose text, lacks what is typed.
  /** @param {HTMLInputElement} input */
  const filtered = (input) =>
    (input.dataset.filter ?? "")
      .split(" ")
      .flatMap((id) => [...(document.getElementById(id)?.children ?? [])])
      .filter((item) => item instanceof HTMLElement);
  // The document listens, since a mirror fills some of its pages after this has run.
  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    const wanted = target.value.trim().toLowerCase();
    for (const item of filtered(target)) item.hidden = !(item.dataset.name ?? item.textContent).toLowerCase().includes(wanted);
  });
  document.addEventListener("keydown", ({ target, key }) => {
    if (key !== "Enter" || !(target instanceof HTMLInputElement)) return;
    filtered(target).find((item) => !item.hidden)?.querySelector("a")?.click();
  });

  // A link to a field opens its history.
  const openTarget = () => document.querySelector("tr:target details")?.setAttribute("open", "");
  addEventListener("hashchange", openTarget);
  addEventListener("load", openTarget);

  // The project menu closes as menus do.
  const menu = document.querySelector("details.project");
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Node && !menu?.contains(target)) menu?.removeAttribute("open");
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") menu?.removeAttribute("open");
  });
}
