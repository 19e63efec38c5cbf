// Identifiers in source: hover cards, and marks on the other uses of the same symbol.
"use strict";
{
  const HOVER_PAUSE_MS = 300;
  const card = Object.assign(document.createElement("aside"), { className: "card", ariaLabel: "Symbol", hidden: true });
  document.body.append(card);

  /** @type {Map<string, Promise<string>>} */
  const cards = new Map();
  /** @type {HTMLElement | undefined} */
  let current;
  /** @type {HTMLElement[]} */
  let uses = [];
  let timer = 0;

  /**
   * A page of several projects has an address of cards for each. A mirror has none.
   * @param {Element} link
   */
  const cardsOf = (link) => link.closest("[data-card-url]")?.getAttribute("data-card-url");

  /** @param {string} url */
  const fetchCard = (url) => {
    /** @param {string} message */
    const failure = (message) => {
      cards.delete(url);
      return `<p>${message}</p>`;
    };
    const html =
      cards.get(url) ??
      fetch(url)
        .then((reply) => {
          if (reply.status === 410) return failure("The project has been indexed again. Reload the page to see this card.");
          return reply.ok ? reply.text() : failure("The server could not give this card.");
        })
        .catch(() => failure("The server did not answer."));
    cards.set(url, html);
    return html;
  };

  /** @param {HTMLElement} link */
  const showCard = async (link) => {
    const html = await fetchCard(`${cardsOf(link)}&symbol=${link.dataset.s}`);
    if (link !== current) return;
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
    uses = [...document.querySelectorAll(`main [data-s="${link.dataset.s}"]`)]
      .filter((use) => use instanceof HTMLElement)
      .filter((use) => cardsOf(use) === cardsOf(link));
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
      if (cardsOf(current)) showCard(current);
    }, HOVER_PAUSE_MS);
  };

  const hideCard = () => {
    clearTimeout(timer);
    card.hidden = true;
  };

  /**
   * The card is last in the document, but comes right after its name for the keyboard.
   * @param {KeyboardEvent} event
   */
  const tabThroughCard = (event) => {
    const links = [...card.querySelectorAll("a")];
    if (card.hidden || !current || links.length === 0) return;
    if (event.target === current && !event.shiftKey) {
      event.preventDefault();
      links[0].focus();
    } else if (event.target === links.at(event.shiftKey ? 0 : -1)) {
      // Forward, the browser then goes on from the name by itself.
      if (event.shiftKey) event.preventDefault();
      current.focus();
      if (!event.shiftKey) hideCard();
    }
  };

  document.addEventListener("mouseover", attend);
  document.addEventListener("focusin", attend);
  addEventListener("hashchange", hideCard);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") tabThroughCard(event);
    if (event.key === "Escape" && card.contains(document.activeElement)) current?.focus();
    if (event.key === "Escape") hideCard();
    const step = { n: 1, p: -1 }[event.key];
    const typing = event.target instanceof Element && event.target.closest("input, textarea, select");
    if (!step || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const focused = uses.findIndex((use) => use === document.activeElement);
    const from = focused >= 0 ? focused : uses.findIndex((use) => use === current);
    uses.at((from + step) % uses.length)?.focus();
  });
}
