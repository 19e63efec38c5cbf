// Suggests what completes the word at the caret of the search box.
"use strict";
{
  /** @typedef {{ phrase: string, kind: string }} Suggestion */

  const TYPING_PAUSE_MS = 60;

  /**
   * @param {HTMLInputElement} input
   * @param {HTMLElement} list
   */
  const attach = (input, list) => {
    /** @type {Suggestion[]} */
    let suggestions = [];
    /** What stands before the word that a suggestion replaces, and after it. */
    let around = ["", ""];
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
      input.value = around.join(phrase);
      input.setSelectionRange(around[0].length + phrase.length, around[0].length + phrase.length);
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
      const caret = [...input.value.slice(0, input.selectionStart ?? undefined)].length;
      const question = new URLSearchParams({ full: input.value, caret: String(caret) });
      request = new AbortController();
      try {
        const reply = await fetch(`${input.dataset.suggest}&${question}`, { signal: request.signal });
        if (!reply.ok) return show([]);
        const answer = await reply.json();
        around = answer.queryText.split(answer.identifier);
        show(answer.suggestions);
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
