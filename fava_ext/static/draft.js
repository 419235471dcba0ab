// A draft entry: why it is booked so, what it still needs, its text to edit, and its precedents.

import { packed, urlFor, urlWith } from "./address.js";
import { get, post } from "./api.js";
import { announce, box, button, el, fill, keyed } from "./dom.js";
import { row } from "./evidence.js";

/** Fava draws the page anew when the ledger changes, which must lose neither an edit nor Undo. */
let kept = {};

const narrow = matchMedia("(width <= 767px)");

/** On a phone the spaces that align the amounts would push them out of sight. */
function fitted(text) {
  return narrow.matches ? text.replace(/(?<=\S) {3,}/g, "  ") : text;
}

/** The URL says which step added the draft, so that a reload does not offer it as new. */
function noteStep(step) {
  kept.step = step;
  history.replaceState(history.state, "", urlWith("added", step));
  kept.search = location.search;
}

function needView(need, draft, page) {
  const reply = (text) => {
    const q = page.asked.q + need.wording.replace("{}", () => text);
    // A reply that gives no draft yet passes the edit on to the next.
    const edit = draft.entry ? kept.text && { first: draft.entry, edited: kept.text } : kept.edit;
    page.leave(urlFor({ q, as: "entry", draft: draft.id }), { asked: true, replied: true, edit });
  };
  const input = el("input", {
    type: "text",
    dir: "auto",
    autocomplete: "off",
    list: need.is_account && "draft-accounts",
    "aria-label": need.question,
    placeholder: need.choices.length ? "Or another" : null,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) reply(input.value.trim());
    else input.focus();
  };
  const chance = (account) => draft.guesses.find((guess) => guess.account === account)?.chance;
  const choices = need.choices.map((choice) =>
    button([choice, chance(choice) && el("small", {}, ` ${Math.round(100 * chance(choice))}%`)], () => reply(choice), { class: "unset" }));
  return el("form", { class: "draft-need", onsubmit },
    el("strong", {}, need.question),
    el("div", { class: "ask-choices" }, choices, input, el("button", { type: "submit" }, "Use it")));
}

function added(draft, page) {
  const problem = el("span", { role: "alert", class: "draft-problem" });
  const undo = async ({ currentTarget }) => {
    currentTarget.disabled = true;
    try {
      await post("undo_entry", { step: kept.step });
      announce("The entry was taken out again.");
      // After a reload the draft at hand warns of the very entry that is now gone.
      if (kept.label) return page.leave(urlFor(page.asked), { asked: true });
      noteStep(null);
      fill(page.result, draftView(draft, page));
    } catch (error) {
      fill(problem, error.message);
    }
  };
  return [
    !kept.label && el("pre", { class: "draft-entry" }, fitted(kept.text)),
    el("div", { class: "ask-line" },
      el("strong", { tabindex: -1, class: "draft-added" }, `${kept.label ?? "Added"} to ${kept.files.join(", ")}.`),
      // The second click of a double one on "Add" lands near here.
      page.canWrite && button("Undo", (event) => event.detail < 2 && undo(event)),
      problem),
  ];
}

function editable(draft, page) {
  const canAdd = page.canWrite && !draft.is_masked;
  const text = fitted(kept.text ?? draft.entry.trimEnd());
  const area = el("textarea", {
    class: "draft-entry",
    rows: text.split("\n").length * (narrow.matches ? 2 : 1) + 1,
    wrap: narrow.matches ? "soft" : "off",
    spellcheck: "false",
    readonly: !canAdd,
    "aria-label": "The entry",
    oninput: () => {
      kept.text = area.value;
      fill(problem);
    },
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && canAdd && add(false),
  }, text);
  const problem = el("span", { role: "alert", class: "draft-problem" });
  const control = button("Add to ledger", () => add(false), { class: null, title: "Ctrl+Enter" });
  const add = async (again) => {
    if (control.disabled) return;
    control.disabled = true;
    const mine = kept;
    fill(problem);
    try {
      const sent = { entry: area.value, id: draft.id, again, warned: draft.text, is_narrow: narrow.matches };
      const { step, files, refusal } = await post("add_entry", sent);
      if (!step) return fill(problem, `${refusal} `, button("Add it again", () => add(true)));
      Object.assign(mine, { step, files, draft, text: area.value });
      if (mine !== kept) return;
      if (kept.search === location.search) noteStep(step);
      fill(kept.page.result, draftView(draft, kept.page));
      kept.page.result.querySelector(".draft-added").focus();
    } catch (error) {
      fill(problem, error.message);
    } finally {
      control.disabled = false;
    }
  };
  const why = draft.is_masked ? "Its figures are hidden" : "This Fava is read-only";
  return [area, el("div", { class: "ask-line" }, canAdd ? control : el("span", { class: "ask-quiet" }, `${why}, so it cannot be added here.`), problem)];
}

function precedents({ precedents: list }) {
  const rows = list.map((precedent) => {
    const tr = row(precedent);
    tr.append(el("td", { class: "num", title: "Relevance (IsRel)" }, precedent.is_rel.toFixed(2)));
    return tr;
  });
  const titles = ["Date", "Description", "Postings", "Source", "IsRel"];
  return rows.length > 0 &&
    el("section", { "aria-label": "Precedents" },
      el("h3", {}, "Precedents"),
      el("table", { class: "ask-entries" },
        el("thead", {}, el("tr", {}, titles.map((title) => el("th", { scope: "col" }, title)))),
        el("tbody", {}, rows)));
}

function draftView(draft, page) {
  const { status, text, entry, needs, reflection } = draft;
  const ask = () => {
    if (page.canWrite && status === "flagged") post("unqueue_draft", { id: draft.id }).catch(() => {});
    page.leave(urlFor({ ...page.asked, as: "question", draft: null }), { asked: true });
  };
  const lead = { answered: "Draft entry. ", flagged: "Not sure of this draft. ", declined: "No draft yet. " }[status];
  const body = el("div", { class: "draft-body" });
  if (entry || kept.step) fill(body, (kept.step ? added : editable)(draft, page));
  return el("section", { class: "ask-answer", "aria-label": "Draft" },
    el("div", { class: "ask-line draft-head" },
      el("h2", { tabindex: -1 }, el("bdi", {}, draft.sentence.slice(0, page.status.limits.question))),
      !kept.step && button("Ask this as a question instead", ask, { class: "muted" })),
    !kept.step && box(status, el("p", {}, el("strong", {}, lead), text), needs.map((need) => needView(need, draft, page))),
    el("datalist", { id: "draft-accounts" }, page.status.accounts.map((value) => el("option", { value }))),
    (entry || kept.step) && body,
    precedents(draft),
    entry && el("details", {},
      el("summary", {}, `How sure: ${["a mere guess", "unsure", "fairly sure", "sure", "very sure"][reflection.is_use - 1]}`),
      el("div", {}, el("p", { class: "ask-quiet" },
        `Confidence (IsUse): ${reflection.is_use} of 5. Support (IsSup): ${reflection.is_sup}. Beancount has checked that it balances and that its accounts are open.`))));
}

/** Shows a draft and returns true, if what the URL holds is a statement and no question. */
export async function drafted(page) {
  if (kept.search !== location.search || page.arrival.asked) kept = { search: location.search, edit: page.arrival.edit };
  kept.page = page;
  page.mayBeEntry = page.asked.as === "question";
  if (page.mayBeEntry || packed(page.asked)) return false;
  // Drafted anew, an entry that was just added would be its own duplicate.
  const mine = kept;
  const { draft, added: before, may_be: mayBe } = mine.step ? mine : await get("draft", location.search);
  if (before) Object.assign(mine, before, { draft });
  if (mine.edit && draft?.entry && mine.text === undefined) {
    mine.text = (await post("merged_entry", { ...mine.edit, second: draft.entry })).entry;
  }
  page.mayBeEntry = mayBe;
  if (!draft || !page.root.isConnected) return Boolean(draft);
  page.isDraft = true;
  page.input.placeholder = "Ask about this ledger, or say what you paid";
  fill(page.result, page.status.warning && box("warning", el("p", {}, page.status.warning)), draftView(draft, page));
  if (!kept.step) announce([draft.text, ...draft.needs.map((need) => need.question)].join(" "));
  if (draft.status === "declined") page.result.querySelector(".draft-need input")?.focus();
  const isQueued = draft.status === "flagged" || (page.arrival.replied && draft.entry);
  if (page.arrival.asked && page.canWrite && isQueued) await page.write("queue_draft", {}, location.search);
  return true;
}

/** Under an answer, for a statement that was taken for a question. */
export function draftOffer(page) {
  const draft = () => page.leave(urlFor({ q: page.asked.q, as: "entry" }), { asked: true });
  return page.mayBeEntry && el("p", {}, button("Draft an entry from this instead", draft, { class: "muted" }));
}

/** The card of a doubtful draft on the Review page. */
export function queuedDraft(item, card, page, keys, decisions) {
  const open = card.url && el("a", { href: card.url }, "Edit in Ask", el("kbd", { "aria-hidden": "true" }, "e"));
  if (open) keys.e = () => open.click();
  if (page.canWrite) keys.a = () => page.act("add_draft", { ids: [item.id] });
  return [
    el("pre", { class: "draft-entry" }, fitted(card.entry.trimEnd())),
    el("div", { class: "review-actions" }, page.canWrite && keyed("Add to ledger", "a", keys.a, { class: null }), decisions, open),
  ];
}
