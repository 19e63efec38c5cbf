// Identifiers in source: hover cards, and marks on the other uses of the same symbol.
"use strict";
{
  const HOVER_PAUSE_MS = 300;
  const cardUrl = document.body.dataset.cardUrl;
  const card = Object.assign(document.createElement("aside"), { className: "card", ariaLabel: "Symbol", hidden: true });
  document.body.append(card);

  /** @type {Map<string, Promise<string>>} */
  const cards = new Map();
  /** @type {HTMLElement | undefined} */
  let current;
  /** @type {HTMLElement[]} */
  let uses = [];
  let timer = 0;

  /** @param {string} symbol */
  const fetchCard = (symbol) => {
    const html =
      cards.get(symbol) ??
      fetch(`${cardUrl}&symbol=${symbol}`)
        .then((reply) => (reply.ok ? reply.text() : ""))
        .catch(() => "");
    cards.set(symbol, html);
    return html;
  };

  /** @param {HTMLElement} link */
  const showCard = async (link) => {
    const html = await fetchCard(link.dataset.s ?? "");
    if (link !== current || !html) return;
    card.innerHTML = html;
    card.hidden = false;
    const { left, top, bottom } = link.getBoundingClientRect();
    const fitsBelow = bottom + card.offsetHeight + 8 < innerHeight || top < card.offsetHeight;
    const rightmost = document.documentElement.clientWidth - card.offsetWidth - 8;
    card.style.left = `${scrollX + Math.max(8, Math.min(left, rightmost))}px`;
    card.style.top = `${scrollY + (fitsBelow ? bottom + 4 : top - card.offsetHeight - 4)}px`;
  };

  /** @param {HTMLElement} link */
  const markUses = (link) => {
    if (uses.includes(link)) return;
    for (const use of uses) use.classList.remove("same");
    uses = [...document.querySelectorAll(`main [data-s="${link.dataset.s}"]`)].filter((use) => use instanceof HTMLElement);
    for (const use of uses) use.classList.add("same");
  };

  /** @param {Event} event */
  const attend = ({ target }) => {
    if (!(target instanceof Element)) return;
    if (card.contains(target)) return clearTimeout(timer);
    const link = target.closest("[data-s]");
    if (link === current && !card.hidden) return clearTimeout(timer);
    clearTimeout(timer);
    // The pause lets the pointer cross other names on its way into the card.
    timer = setTimeout(() => {
      card.hidden = true;
      current = link instanceof HTMLElement ? link : undefined;
      if (!current) return;
      markUses(current);
      if (cardUrl) showCard(current);
    }, HOVER_PAUSE_MS);
  };

  const hideCard = () => {
    clearTimeout(timer);
    card.hidden = true;
  };

  document.addEventListener("mouseover", attend);
  document.addEventListener("focusin", attend);
  addEventListener("hashchange", hideCard);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideCard();
    const step = { n: 1, p: -1 }[event.key];
    const typing = event.target instanceof Element && event.target.closest("input, textarea, select");
    if (!step || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const focused = uses.findIndex((use) => use === document.activeElement);
    const from = focused >= 0 ? focused : uses.findIndex((use) => use === current);
    uses.at((from + step) % uses.length)?.focus();
  });
}
