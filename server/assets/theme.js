// Runs before the page is drawn, so that a chosen theme never flashes the other one.
"use strict";
{
  const root = document.documentElement;
  root.classList.add("scripted");
  const chosen = localStorage.getItem("tdgrok-theme");
  if (chosen) root.dataset.theme = chosen;

  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || !target.closest("#theme-switch")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    root.dataset.theme = next;
    // Choosing the system's theme means following the system again.
    if (next === system) localStorage.removeItem("tdgrok-theme");
    else localStorage.setItem("tdgrok-theme", next);
  });
}
