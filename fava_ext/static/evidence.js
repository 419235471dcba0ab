// The entries behind an answer.

import { accountLink, el, showMore } from "./dom.js";

const ENTRIES_SHOWN = 6;

function posting({ name, url, amount }) {
  return el("div", { class: "ask-posting" }, accountLink(name, url), el("span", {}, amount));
}

export function row({ date, payee, description, marks, postings, more_postings: more, context, source }) {
  const where = source && `${source.file}, line ${source.line}`;
  return el("tr", {},
    el("td", { class: "date" }, el("a", { href: context, title: "Show this entry in its context" }, date)),
    el("td", { class: "text" },
      payee && el("strong", {}, el("bdi", {}, payee)),
      payee && description && " · ",
      el("bdi", {}, description),
      marks.map((mark) => [" ", el("span", { class: "mark" }, mark)])),
    el("td", { class: "text postings" },
      postings.map(posting),
      more > 0 && el("div", { class: "ask-quiet" }, `and ${more} more`)),
    el("td", { class: "source" },
      source && el("a", { href: source.url, title: where, "aria-label": where }, `line ${source.line}`)));
}

function table(rows) {
  const titles = ["Date", "Description", "Postings", "Source"];
  return el("table", { class: "ask-entries" },
    el("thead", {}, el("tr", {}, titles.map((title) => el("th", { scope: "col" }, title)))),
    el("tbody", {}, rows));
}

export function entryTable(entries) {
  return table(entries.map(row));
}

export function evidence({ entries, entry_count: count, has_more_entries: isCut }) {
  const rows = entries.map(row);
  const counted = ` ${count} ${entries.length === 1 ? "entry" : "entries"}`;
  const cut = isCut ? `, of which the first ${entries.length} are listed` : "";
  return el("section", { "aria-label": "Evidence" },
    el("div", { class: "ask-line" }, el("h3", {}, "Evidence"), el("span", { class: "ask-quiet" }, counted, cut)),
    table(rows),
    showMore(rows, ENTRIES_SHOWN, "Show more entries"));
}
