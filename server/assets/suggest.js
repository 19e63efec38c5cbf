// Suggests names under the search box as one types.
"use strict";
{
  /** @typedef {{ phrase: string, kind: string }} Suggestion */

  const TYPING_PAUSE_MS = 60;
  /** The name that is being typed: what follows the last space, bracket or `field:`. */
  const LAST_WORD = /[\w.#$]+$/;

  /**
   * @param {HTMLInputElement} input
   * @param {HTMLElement} list
   */
  const attach = (input, list) => {
    /** @type {Suggestion[]} */
    let suggestions = [];
    let selected = -1;
    let request = new AbortController();
    let timer = 0;

    /** @param {number} index */
    const select = (index) => {
      selected = index;
      [...list.children].forEach((option, at) => option.setAttribute("aria-selected", String(at === index)));
      if (index < 0) input.removeAttribute("aria-activedescendant");
      else input.setAttribute("aria-activedescendant", `suggestion-${index}`);
    };

    /** @param {Suggestion} suggestion */
    const complete = ({ phrase }) => {
      input.value = input.value.replace(LAST_WORD, () => phrase);
      show([]);
    };

    /**
     * @param {Suggestion} suggestion
     * @param {number} index
     */
    const option = (suggestion, index) => {
      const item = Object.assign(document.createElement("li"), { id: `suggestion-${index}`, role: "option" });
      item.append(
        Object.assign(document.createElement("code"), { textContent: suggestion.phrase }),
        Object.assign(document.createElement("span"), { textContent: suggestion.kind, className: "muted" }),
      );
      // A click would come after the box has lost the focus and closed the list.
      item.addEventListener("mousedown", (event) => {
        event.preventDefault();
        complete(suggestion);
        input.form?.requestSubmit();
      });
      return item;
    };

    /** @param {Suggestion[]} found */
    const show = (found) => {
      clearTimeout(timer);
      request.abort();
      suggestions = found;
      list.replaceChildren(...found.map(option));
      list.hidden = found.length === 0;
      input.setAttribute("aria-expanded", String(!list.hidden));
      select(-1);
    };

    const ask = async () => {
      const word = LAST_WORD.exec(input.value)?.[0];
      if (!word) return show([]);
      request = new AbortController();
      try {
        const reply = await fetch(input.dataset.suggest + encodeURIComponent(word), { signal: request.signal });
        show(reply.ok ? (await reply.json()).suggestions : []);
      } catch {
        // The next keystroke aborted the request, or the network is down. The box still submits.
      }
    };

    input.addEventListener("input", () => {
      clearTimeout(timer);
      request.abort();
      timer = setTimeout(ask, TYPING_PAUSE_MS);
    });
    input.addEventListener("blur", () => show([]));
    input.addEventListener("keydown", (event) => {
      if (list.hidden) return;
      const chosen = suggestions[selected];
      if (event.key === "Enter" && chosen) return complete(chosen);
      if (event.key === "ArrowDown") select((selected + 1) % suggestions.length);
      else if (event.key === "ArrowUp") select((selected < 1 ? suggestions.length : selected) - 1);
      else if (event.key === "Tab" && chosen) complete(chosen);
      else if (event.key === "Escape") show([]);
      else return;
      event.preventDefault();
    });
  };

  const input = document.querySelector("input[data-suggest]");
  const list = document.getElementById("search-suggestions");
  if (input instanceof HTMLInputElement && list) attach(input, list);
}
