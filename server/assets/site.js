// Keys and list filters, on every page.
"use strict";
{
  /**
   * Moves the focus through the page's results.
   * @param {1 | -1} step
   */
  const stepThroughResults = (step) => {
    const results = [...document.querySelectorAll("a.hit, a.result")];
    const current = results.findIndex((result) => result === document.activeElement);
    const next = results[Math.max(0, current + step)];
    if (next instanceof HTMLElement) next.focus();
  };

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

  // `<input data-filter="ID">` hides the children of that element whose `data-name`, or else
  // whose text, lacks what is typed.
  /** @param {HTMLInputElement} input */
  const filtered = (input) =>
    [...(document.getElementById(input.dataset.filter ?? "")?.children ?? [])].filter((item) => item instanceof HTMLElement);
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
