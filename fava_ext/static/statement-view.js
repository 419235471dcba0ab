// What reconciling has found: how the file was read, the differences, and the balance.

import { box, button, el, facts, showMore } from "./dom.js";
import { accountSelect, balanceInput, field, folded, form } from "./statement-start.js";

const SHOWN = 20;
const KINDS = {
  "other-amount": "Booked with another amount",
  "not-on-statement": "Not on the statement",
  "other-account": "Booked to another account",
};
const CHOICES = {
  dates: ["Dates", { dmy: "Day first", mdy: "Month first", ymd: "Year first" }],
  decimal: ["Decimal mark", { ".": "Point", ",": "Comma" }],
  sign: ["Money out is", { same: "Negative", reversed: "Positive" }],
};

const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
const sourceLink = (source) => source && el("a", { href: source.url }, `${source.file}:${source.line}`);

function line({ date, text, amount, source }) {
  return el("span", { class: "statement-line" },
    el("time", {}, date), el("span", {}, el("bdi", {}, text), " ", sourceLink(source)), amount && el("span", { class: "statement-amount" }, amount));
}

function list(label, items) {
  return [el("ul", { class: "statement-list", "aria-label": label }, items), showMore(items, SHOWN, `Show all ${items.length}`)];
}

function reading(own) {
  const { result, view: { given } } = own;
  const selects = Object.entries(CHOICES).map(([name, [label, options]]) =>
    field(label, el("select", { name },
      Object.entries({ "": "Work it out", ...options }).map(([value, text]) => el("option", { value, selected: value === given[name] }, text)))));
  const text = (name, placeholder) => el("input", { type: "text", name, placeholder, value: given[name], autocomplete: "off" });
  const change = form((answers) => own.answer(answers), selects,
    field("Columns", text("columns", "date=1, debit=4, credit=5")),
    field("Currency", text("currency", "EUR")),
    field("Encoding", text("encoding", "cp1250")),
    el("button", { type: "submit", class: "muted" }, "Read it again"));
  return [
    result?.facts && facts([...result.facts, ["First rows", result.sample.map(line)]]),
    folded(own, "layout", "Read it another way", change),
  ];
}

/** The tick redraws only the buttons, so that the keyboard keeps its place. */
function tick(own, item, label, isPossible) {
  const onchange = ({ target }) => {
    own.view.ticked.set(item.id, target.checked);
    own.root.querySelector(".statement-actions").replaceWith(actions(own));
  };
  const isOffered = isPossible && !own.result.is_masked;
  return el("input", { type: "checkbox", "aria-label": label, checked: isOffered && own.isTicked(item), disabled: !isOffered, onchange });
}

function missingRow(own, row) {
  const draft = own.drafts?.[row.id];
  const box = tick(own, row, `Add ${row.text}`, draft);
  const oninput = ({ target }) => {
    own.view.edited.set(row.id, target.value);
    box.checked = true;
    box.dispatchEvent(new Event("change"));
  };
  // A phone is too narrow for the ledger's columns.
  const isNarrow = innerWidth < 768;
  const entry = isNarrow ? own.entry(row.id).replace(/(\S) {3,}/g, "$1  ") : own.entry(row.id);
  const attributes = { rows: Math.max(entry.trim().split("\n").length, 3) + 2 * isNarrow, wrap: isNarrow ? "soft" : "off", spellcheck: "false", readonly: own.result.is_masked };
  return el("li", {}, box, el("div", {},
    line(row),
    draft && el("p", { class: "ask-quiet" }, draft.is_sure ? "" : el("strong", {}, "Check this draft. "), draft.text),
    draft && el("textarea", { ...attributes, "aria-label": `Entry for ${row.text}`, oninput }, entry.trimEnd())));
}

function fixRow(own, one) {
  return el("li", {}, tick(own, one, `${one.fix}: ${one.text}`, one.fix), el("div", {},
    line(one),
    el("p", { class: "ask-quiet" }, one.message, " ", el("strong", {}, one.fix ? `${one.fix}.` : "Edit it by hand."))));
}

function differences(own) {
  const { result, drafts } = own;
  const section = (title, items, note) => items.length > 0 && el("div", {}, el("h3", {}, `${title} (${items.length})`), note, list(title, items));
  const note = (!drafts || drafts.fault) && el("p", { class: "ask-quiet" }, drafts?.fault ?? "Drafting their entries…");
  return [
    section("Missing from the books", result.missing.map((row) => missingRow(own, row)), note),
    Object.entries(KINDS).map(([kind, title]) => section(title, result.fixes.filter((one) => one.kind === kind).map((one) => fixRow(own, one)))),
  ];
}

function actions(own) {
  const { chosen, result } = own;
  const count = Object.keys(chosen.entries).length + Object.keys(chosen.fixes).length;
  const isWaiting = result.missing.length > 0 && !own.drafts;
  const changes = counted(count, "change");
  return el("div", { class: "review-actions statement-actions" }, result.missing.length + result.fixes.length > 0 && [
    !result.is_masked && button(count ? `See ${changes}` : "Tick what to change", () => own.preview(own.chosen, `Apply ${changes}`), { class: null, disabled: !count || isWaiting }),
    button("Queue them all for later", () => own.enqueue(), { class: "muted", disabled: isWaiting }),
  ]);
}

function closing({ text, parts, search, sources }) {
  return el("div", { class: "statement-closing" },
    el("p", {}, text),
    parts.length > 0 && el("ul", { "aria-label": "The difference" }, parts.map(([number, cause]) => el("li", {}, el("span", { class: "statement-amount" }, number), cause))),
    search && el("p", {}, search, sources.map((source) => [" ", sourceLink(source)])));
}

function assertions(own) {
  const { assertions: offered, is_masked: isMasked } = own.result;
  const lines = offered.map(({ line: text }) => el("code", {}, text));
  if (!offered.length) return null;
  if (offered.every(({ is_in_ledger: isThere }) => isThere)) return box("agreed", el("p", {}, "The ledger asserts this balance."), lines);
  if (!offered.some(({ is_proved: isProved }) => isProved)) {
    return box("plain", el("p", {}, "The statement has no balance. Give the bank's, and it can be asserted."),
      form((answers) => own.answer(answers), field("Closing balance", balanceInput()), el("button", { type: "submit", class: "muted" }, "Check it")));
  }
  return box("agreed", lines, !isMasked && button("Assert the balance", () => own.preview({ assertion: true }, "Add the assertion"), { class: null }));
}

function question(own, { text, topic, choices }) {
  return box("flagged", el("p", {}, text),
    el("ul", { class: "ask-choices" }, choices.map(([value, label]) => el("li", {}, button(label, () => own.answer({ [topic]: value }), { class: "unset" })))));
}

function found(own) {
  const { result } = own;
  const aside = (name, title, items) => items.length > 0 && folded(own, name, `${title} (${items.length})`, list(title, items));
  return [
    box(result.is_reconciled ? "agreed" : "flagged", el("p", { class: "statement-verdict" }, result.verdict)),
    result.warnings.map((warning) => box("warning", el("p", {}, warning))),
    own.view.file && reading(own),
    differences(own),
    aside("outstanding", "Outstanding, and perhaps on the statement before or after", result.outstanding.map((one) => el("li", {}, line(one)))),
    aside("unusual", "Matched, but worth a look", result.unusual.map((lines) => el("li", {}, el("div", {}, lines.map(line))))),
    result.closings.map(closing),
    actions(own),
    assertions(own),
  ];
}

export function resultView(own) {
  const { result, fault, view } = own;
  const onchange = ({ target }) => own.answer({ account: target.value });
  return [
    el("div", { class: "ask-line" },
      el("h2", {}, el("bdi", {}, view.file?.name ?? "Reconcile")),
      own.books && accountSelect(own, view.given.account || result?.account, { "aria-label": "Account", onchange }),
      button("Close", () => own.close())),
    fault && [box("fault", el("p", {}, fault)), view.file && reading(own)],
    !fault && !result && el("p", { class: "ask-quiet" }, "Comparing…"),
    result && (result.question ? question(own, result.question) : found(own)),
  ];
}
