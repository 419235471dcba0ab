// The accounts that an import guessed for a doubtful row. Picking one shows its diff.

import { button, el } from "./dom.js";

export function guessesView(item, { guesses, account: picked }, page, keys) {
  const choices = guesses.map(({ account, chance }, index) => {
    const label = [account, chance != null && el("span", { class: "ask-quiet" }, ` ${Math.round(100 * chance)}%`)];
    if (!page.canWrite) return el("li", {}, label);
    const pick = (keys[index + 1] = () => page.bookTo(item.id, account));
    const key = el("kbd", { "aria-hidden": "true" }, index + 1);
    return el("li", {}, button([key, label], pick, { class: "unset", "aria-current": String(account === picked) }));
  });
  const input = el("input", {
    type: "text",
    list: "review-accounts",
    autocomplete: "off",
    placeholder: "Another account",
    "aria-label": "Another account",
    value: guesses.some(({ account }) => account === picked) ? null : picked,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) page.bookTo(item.id, input.value.trim());
    else input.focus();
  };
  return el("div", { class: "review-readings", role: "group", "aria-label": "Accounts" },
    el("h3", {}, page.canWrite ? "Where does it belong?" : "Where it may belong"),
    el("ul", { class: page.canWrite ? "ask-choices" : "review-listed" }, choices),
    page.canWrite && el("form", { class: "review-actions", onsubmit },
      input,
      el("datalist", { id: "review-accounts" }, page.queue.accounts.map((value) => el("option", { value }))),
      el("button", { type: "submit", class: "muted" }, "Show the change")));
}
