// Questions to click: starters, saved and recent ones. And the words this ledger was taught.

import { announce, box, button, el, removeButton, showMore } from "./dom.js";

const RECENT_SHOWN = 8;
const READINGS_SHOWN = 3;

export function welcome(page, glance) {
  const { starters, warning, mongo } = page.status;
  const links = starters.map((starter) => el("li", {}, page.questionLink(starter)));
  const about =
    "Ask about totals, balances, trends or single entries in your own words. Every figure is" +
    ` computed from the ledger, ${mongo ? `as mirrored on your MongoDB at ${mongo}` : "and nothing leaves this machine"}.`;
  return [
    warning && box("warning", el("p", {}, warning)),
    glance,
    links.length > 0 &&
      el("section", { "aria-label": "Starter questions" },
        el("h2", {}, "Try one of these"),
        el("ul", { class: "ask-choices" }, links)),
    el("p", { class: "ask-quiet" }, about),
  ];
}

function section(title, items, action = null, shown = Infinity) {
  if (!items.length) return null;
  const rows = items.map((item) => el("li", {}, item));
  const more = showMore(rows, shown, "Show all");
  return el("section", { "aria-label": title },
    el("div", { class: "ask-line" }, el("h2", {}, title), action),
    el("ul", {}, rows, more && el("li", {}, more)));
}

export function libraryView(page) {
  const { saved, recent, words, readings, faults } = page.status.library;
  const change = (endpoint, body, said) => async () => {
    if (!(await page.write(endpoint, body))) return;
    announce(said);
    // The button that had the focus is gone.
    Object.assign(page.part("library"), { tabIndex: -1 }).focus({ preventScroll: true });
  };
  const remove = (label, ...how) => page.canWrite && removeButton(label, change(...how));
  const clear = button("Clear", change("clear_history", {}, "History cleared."), {
    "aria-label": "Clear recent questions",
  });
  const asked = new Set([...saved, ...recent].map(({ question }) => question));
  const untried = page.status.starters.filter(({ question }) => !asked.has(question));
  return [
    faults.map((fault) => box("warning", el("p", {}, fault))),
    section("Saved", saved.map((item) => [
      el("span", {}, page.questionLink(item), item.query && el("span", { class: "ask-quiet" }, " (corrected)")),
      remove(`Remove “${item.label}”`, "unsave", { question: item.question }, "Removed."),
    ])),
    section("Recent", recent.map((item) => page.questionLink(item)), page.canWrite && clear, RECENT_SHOWN),
    section("Your words", words.map(({ phrase, label }) => [
      el("span", {}, label),
      remove(`Forget that ${label}`, "forget", { phrase }, "Forgotten."),
    ])),
    section("Confirmed readings", readings.map(({ id, label }) => [
      el("span", {}, label),
      remove(`Forget ${label}`, "forget_reading", { id }, "Forgotten."),
    ]), null, READINGS_SHOWN),
    page.asked.q && section("More to try", untried.slice(0, 4).map((item) => page.questionLink(item))),
  ];
}
