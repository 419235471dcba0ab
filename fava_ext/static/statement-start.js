// Where reconciling starts: the place to drop a statement, and what is unreconciled.

import { accountLink, box, button, el, showMore } from "./dom.js";

const ACCOUNTS_SHOWN = 10;

export function folded(own, name, summary, content, onopen = null) {
  const ontoggle = ({ target }) => {
    const wasOpen = own.view.unfolded[name];
    own.view.unfolded[name] = target.open;
    if (target.open && !wasOpen) onopen?.();
  };
  return el("details", { open: own.view.unfolded[name], ontoggle }, el("summary", {}, summary), el("div", {}, content));
}

export function accountSelect({ books }, chosen, attributes = {}) {
  const names = [...new Set([...(books?.accounts ?? []), chosen].filter(Boolean))];
  return el("select", { name: "account", ...attributes },
    !chosen && el("option", { value: "" }, "Choose an account"),
    names.map((name) => el("option", { selected: name === chosen }, name)));
}

/** A form whose named fields go to `handle`. */
export function form(handle, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    handle(Object.fromEntries([...new FormData(event.target)].map(([name, value]) => [name, value.trim()])));
  };
  return el("form", { class: "statement-form", onsubmit }, children);
}

export const field = (label, input) => el("label", {}, el("span", {}, label), input);

export const balanceInput = (value) =>
  el("input", { type: "text", name: "balance", inputmode: "decimal", placeholder: "1234.56", autocomplete: "off", required: true, value });

function accountsTable({ unreconciled }) {
  const rows = unreconciled.map(({ account, asserted, failing, count, balance }) =>
    el("tr", {},
      el("td", { class: "text" }, accountLink(account.name, account.url)),
      el("td", { class: "text" }, asserted ?? "never", failing && el("span", { class: "ask-quiet" }, ` (that of ${failing} fails)`)),
      el("td", { class: "num" }, count.toLocaleString()),
      el("td", { class: "num" }, balance)));
  const head = ["Account", "Last assertion", "Postings since", "Balance"].map((name, at) => el("th", { class: at > 1 && "num" }, name));
  if (!rows.length) return el("p", {}, "The ledger has no asset or liability with postings.");
  return el("div", { class: "statement-scroll" },
    el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows)),
    showMore(rows, ACCOUNTS_SHOWN, `Show all ${rows.length}`));
}

function accounts(own) {
  const { books } = own;
  if (!books) return el("p", { class: "ask-quiet" }, "Reading the ledger…");
  if (books.fault) return box("fault", el("p", {}, books.fault));
  return [
    accountsTable(books),
    own.page.canWrite && form((given) => own.open(null, given),
      field("Account", accountSelect(own, books.unreconciled[0]?.account.name, { required: true })),
      field("The bank's balance", balanceInput()),
      field("At the end of", el("input", { type: "date", name: "day", required: true, max: "9998-12-31", value: new Date().toLocaleDateString("sv") })),
      el("button", { type: "submit", class: "muted" }, "Check the balance")),
  ];
}

export function startView(own) {
  const input = el("input", { type: "file", hidden: true, onchange: ({ target }) => target.files[0] && own.open(target.files[0]) });
  return [
    own.page.canWrite && el("p", { class: "statement-drop" },
      "To reconcile an account, drop its statement here (CSV, OFX or CAMT), or ", button("choose a file", () => input.click()), ".", input),
    folded(own, "accounts", "What is unreconciled?", accounts(own), () => own.showAccounts()),
  ];
}
