// The current item in full. Each type of item has a function in CARDS, which may set `keys`.

import { get } from "./api.js";
import { box, button, el, facts, fill, keyed, showMore } from "./dom.js";
import { queuedDraft } from "./draft.js";
import { row } from "./evidence.js";
import { progressBox } from "./loading.js";
import { diffView } from "./review-diff.js";
import { guessesView } from "./review-guesses.js";

const POLL_MS = 500;
const SURENESS = ["almost certainly a mistake", "probably a mistake", "perhaps a mistake", "probably fine", "almost certainly fine"];

function withParents(accounts) {
  const lineage = (name) => name.split(":").map((_, depth, parts) => parts.slice(0, depth + 1).join(":"));
  return [...new Set(accounts.flatMap(lineage))].sort();
}

function entries(title, list) {
  const rows = list.map(row);
  rows.forEach((tr, index) => list[index].is_rel != null && (tr.title = `Relevance (IsRel) ${list[index].is_rel}`));
  return rows.length > 0 &&
    el("section", { "aria-label": title },
      el("h3", {}, title),
      el("table", { class: "ask-entries" }, el("tbody", {}, rows)),
      showMore(rows, 3, `Show all ${rows.length}`, 1));
}

function decisions(item, page) {
  return page.canWrite && [
    keyed("Dismiss", "d", () => page.dismiss([item.id]), { title: "It is fine as it is: do not show it again" }),
    keyed("Snooze a week", "s", () => page.snooze([item.id], 7)),
    button("or a month", () => page.snooze([item.id], 30), { "aria-label": "Snooze a month" }),
  ];
}

function scores(item, card) {
  const sureness = card.guesses ? "a guess that nobody has checked" : SURENESS[item.is_use - 1];
  return el("details", { class: "review-scores" },
    el("summary", {}, `How sure: ${sureness}`),
    el("div", {}, facts([
      ["Trust in the entry as it stands (IsUse)", `${item.is_use} of 5`],
      ["Support for it (IsSup)", card.is_sup],
    ])));
}

function finding(item, card, page, keys) {
  const { fix, seen, hunks, kept, problem } = card;
  const canFix = page.canWrite && fix;
  const editor = card.source && el("a", { href: card.source.url }, "Open in editor", el("kbd", { "aria-hidden": "true" }, "e"));
  if (canFix) keys.a = () => page.fix([item.id], seen);
  if (page.canWrite && card.has_two_copies) keys.o = () => page.swap(item.id);
  if (editor) keys.e = () => editor.click();
  return [
    card.guesses && guessesView(item, card, page, keys),
    hunks.length > 0 && el("div", { class: "review-change" }, diffView(hunks)),
    kept?.length > 0 && el("section", { "aria-label": "Kept" }, el("h3", {}, "This copy is kept"), diffView(kept)),
    problem && box("warning", el("p", {}, problem)),
    el("div", { class: "review-actions" },
      canFix && keyed(fix, "a", keys.a, { class: null }),
      keys.o && keyed("Keep the other copy", "o", keys.o),
      decisions(item, page),
      editor,
      card.context && el("a", { href: card.context }, "Context")),
    entries(card.is_related_kept ? "These copies are kept" : "Related entries", card.related),
    entries("Precedents", card.precedents),
    scores(item, card),
  ];
}

function otherReading(item, offer, known, page) {
  const names = withParents(known);
  const input = el("input", {
    type: "text",
    list: "review-accounts",
    autocomplete: "off",
    placeholder: "Account",
    "aria-label": "The account that was meant",
  });
  const days = ["first", "last"].map(() => el("input", { type: "date", max: "9999-12-31" }));
  const onsubmit = (event) => {
    event.preventDefault();
    const [account, first, last] = [input, ...days].map(({ value }) => value.trim() || null);
    if (!account && !first && !last) return input.focus();
    page.settle(item.id, { key: offer.key, accounts: account ? [account] : offer.accounts, first, last });
  };
  return el("form", { class: "review-actions", onsubmit },
    input,
    el("datalist", { id: "review-accounts" }, names.map((value) => el("option", { value }))),
    el("label", {}, "From ", days[0]),
    el("label", {}, "To ", days[1]),
    el("button", { type: "submit", class: "muted" }, "Use these"));
}

function listed(offers) {
  return el("div", { role: "group", "aria-label": "Readings" },
    el("h3", {}, "How the question can be read"),
    el("ul", { class: "review-listed" }, offers.map(({ reading, text, was_given: wasGiven }) =>
      el("li", {}, wasGiven && el("strong", {}, "As it was read: "), reading, el("small", {}, text)))));
}

function offered(item, { offers, accounts }, page, keys) {
  if (!page.canWrite) return listed(offers);
  const choices = offers.map((offer, index) => {
    const pick = () => page.settle(item.id, offer);
    keys[index + 1] = pick;
    if (offer.was_given) keys.a = pick;
    return el("li", {},
      button([
        el("kbd", { "aria-hidden": "true" }, index + 1),
        offer.was_given && el("strong", {}, "Confirm: "),
        offer.reading,
        el("small", {}, offer.text),
      ], (event) => event.detail < 2 && pick(), { class: "unset" }));
  });
  return [
    el("div", { role: "group", "aria-label": "Readings" },
      el("h3", {}, "Which is right? The question is read that way from now on."),
      el("ul", { class: "ask-choices stacked" }, choices)),
    el("h3", {}, "Or name the account or the period that was meant"),
    otherReading(item, offers.find((offer) => offer.was_given) ?? offers[0], accounts, page),
  ];
}

async function loadReadings(target, item, page, keys) {
  try {
    for (let query = { id: item.id, retry: 1 }; ; query = { id: item.id }) {
      const reply = await get("readings", new URLSearchParams(query));
      if (!target.isConnected) return;
      if (reply.state === "failed") throw new Error(reply.message);
      if (reply.state === "ready") return fill(target, offered(item, reply, page, keys));
      fill(target, progressBox(reply, "The readings need the language model."));
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  } catch (error) {
    fill(target, box("fault", el("p", {}, error.message)));
  }
}

function answer(item, card, page, keys) {
  const readings = el("div", { class: "review-readings" });
  const open = card.url && el("a", { href: card.url }, "Open in Ask", el("kbd", { "aria-hidden": "true" }, "e"));
  if (open) keys.e = () => open.click();
  loadReadings(readings, item, page, keys);
  return [
    card.history.length > 0 && el("p", { class: "ask-quiet" }, `Asked after: ${card.history.join(" → ")}`),
    readings,
    el("div", { class: "review-actions" }, decisions(item, page), open),
  ];
}

const CARDS = { finding, answer, draft: (item, card, page, keys) => queuedDraft(item, card, page, keys, decisions(item, page)) };

export function cardView(item, card, page, keys) {
  if (card.error) return [box("fault", el("p", {}, card.error)), el("div", { class: "review-actions" }, decisions(item, page))];
  return CARDS[card.type](item, card, page, keys);
}
