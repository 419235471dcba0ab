// A trend, breakdown or ranking: Fava's own chart where one fits, and always a table.

import { useInterval } from "./address.js";
import { accountLink, el, showMore } from "./dom.js";

const ROWS_SHOWN = 12;
/** With more commodities than this, they share one column. */
const UNIT_COLUMNS = 3;

function chartView({ type, data, interval, title }, heading) {
  if (interval) useInterval(interval);
  // Fava reads the script through innerHTML.
  const json = JSON.stringify([{ type, data, label: "" }]).replaceAll("<", "\\u003c");
  const chart = el("svelte-component", { type: "charts" }, el("script", { type: "application/json" }, json));
  // Fava's treemap takes every label for an account and links it.
  const isUnlinked = type === "hierarchy" && heading !== "Account";
  const onclick = (event) => isUnlinked && event.target.closest("svg a") && event.preventDefault();
  const label = `Chart of ${title ? `${title} in ` : ""}the table below`;
  return el("div", { class: `ask-chart ${isUnlinked ? "unlinked" : ""}`, role: "group", "aria-label": label, onclick },
    title && el("h3", {}, title), chart);
}

function shareBar({ share }) {
  return el("span", { class: share < 0 && "negative", style: `width: ${100 * Math.abs(share)}%` });
}

function amountColumns(units, prefix) {
  if (units.length <= UNIT_COLUMNS) {
    return units.map((unit) => ({ title: prefix + unit, style: "num", cell: (row) => row.amounts[unit] }));
  }
  const lines = (row) => Object.entries(row.amounts).map(([unit, n]) => el("div", {}, `${n} ${unit}`));
  return [{ title: "Amount", style: "num", cell: lines }];
}

function columnsOf({ heading, count_heading: counted, units, sides, rows, charts }) {
  const any = (field) => rows.some((row) => row[field] !== null);
  const label = (row) => (row.url ? accountLink(row.label, row.url) : el("bdi", {}, row.label));
  return [
    any("date") && { title: "Date", cell: (row) => row.date },
    { title: heading, style: "text", cell: label },
    any("count") && !sides.length && { title: counted, style: `num ${counted === "Entries" ? "count" : ""}`, cell: (row) => row.count },
    ...sides.map((title, index) => ({ title, style: "num", cell: (row) => row.sides[index] })),
    ...amountColumns(units, sides.length ? "Difference, " : ""),
    any("percent") && { title: "Per cent", style: "num", cell: (row) => row.percent },
    any("text") && { title: "Value", style: "text", cell: (row) => el("bdi", {}, row.text) },
    any("share") && !charts.length && { title: "", style: "ask-share", cell: shareBar, isDecoration: true },
  ].filter(Boolean);
}

export function rowsView(table) {
  const columns = columnsOf(table);
  const cell = (tag, { style, isDecoration }, content) =>
    el(tag, { class: style, scope: tag === "th" && "col", "aria-hidden": isDecoration && "true" }, content);
  const rows = table.rows.map((row) => el("tr", {}, columns.map((column) => cell("td", column, column.cell(row)))));
  return el("section", { "aria-label": "Figures" },
    table.charts.map((chart) => chartView(chart, table.heading)),
    el("div", { class: "ask-scroll" },
      el("table", { class: `ask-rows ${table.units.length ? "priced" : ""}` },
        el("thead", {}, el("tr", {}, columns.map((column) => cell("th", column, column.title)))),
        el("tbody", {}, rows))),
    showMore(rows, ROWS_SHOWN, "Show all rows"));
}
