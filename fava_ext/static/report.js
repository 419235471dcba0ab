// One report, for any page: its figures open to their entries, and its assumptions can be changed.

import { get } from "./api.js";
import { box, button, el, fill } from "./dom.js";

const FILTERS = ["time", "account", "filter", "conversion"];
const DAY = /\d{4}-\d\d-\d\d/;

/** Calls an endpoint about the request, under the filters in the page's URL. */
function caller(request) {
  const given = [...new URLSearchParams(location.search)].filter(([name]) => FILTERS.includes(name));
  return (endpoint, more = {}) => {
    const search = new URLSearchParams([...given, ["report", JSON.stringify(request)], ...Object.entries(more)]);
    return get(`../Reports/${endpoint}`, String(search));
  };
}

/** The server has escaped every text in it. */
function parsed(html) {
  return [...Object.assign(el("template"), { innerHTML: html }).content.childNodes];
}

const failure = ({ message }) => box("fault", el("p", { role: "alert" }, message));

async function openFigure(popup, call, number, version) {
  const content = await call("figure", { number, version }).then(({ html }) => parsed(html), failure);
  fill(popup, button("Close", () => popup.hidePopover(), { class: "link close" }), content);
  popup.showPopover();
  popup.focus();
}

function saver(call, title, form, say) {
  return button(`Download ${form.toUpperCase()}`, async () => {
    try {
      const { text } = await call(form);
      // Without the byte-order mark Excel takes UTF-8 for a legacy encoding.
      const href = URL.createObjectURL(new Blob([form === "csv" ? "\ufeff" : "", text], { type: `text/${form}` }));
      el("a", { href, download: `${title}.${form}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      say(error);
    }
  });
}

/** The request after the user has dropped, restored or changed an assumption. */
function revised(request, { dataset, checked, value }) {
  if (dataset.drop) {
    const [undone, done] = checked ? ["drop", "keep"] : ["keep", "drop"];
    const others = (request[undone] ?? []).filter((key) => key !== dataset.drop);
    const isUndone = others.length < (request[undone] ?? []).length;
    return { ...request, ...(isUndone ? { [undone]: others } : { [done]: [...(request[done] ?? []), dataset.drop] }) };
  }
  // An amount, a day, or both.
  const [day] = value.match(DAY) ?? [];
  const set = (pairs = [], to) => [...pairs.filter(([key]) => key !== dataset.change), ...(to ? [[dataset.change, to]] : [])];
  return { ...request, change: set(request.change, value.replace(DAY, "").trim()), move: set(request.move, day) };
}

/**
 * An element with the report that `request` (its JSON form) asks for. It throws an ApiError if
 * there is none. `onrevise` gets the new request when an assumption is changed; without it, the
 * element is replaced by the new report.
 */
export async function reportView(request, onrevise) {
  const call = caller(request);
  const { title, html, style, version } = await call("report");
  const popup = el("div", { class: "report details", popover: true, role: "dialog", tabindex: -1, "aria-label": "The figure's query and entries" });
  const fault = el("div");
  const say = (error) => fill(fault, failure(error));
  const actions = el("p", { class: "links actions" },
    saver(call, title, "html", say), saver(call, title, "csv", say), button("Print", () => print()));
  const view = el("div", { class: "report-view" }, el("style", {}, style), actions, fault, parsed(html), popup);
  const revise = onrevise ?? ((next) => reportView(next).then((other) => view.replaceWith(other), say));

  for (const input of view.querySelectorAll("[data-change]")) {
    input.value = [request.change, request.move].flatMap((pairs) => new Map(pairs).get(input.dataset.change) ?? []).join(" ");
  }
  view.addEventListener("change", ({ target }) => revise(revised(request, target)));
  view.addEventListener("click", ({ target }) => {
    const figure = target.closest("[data-figure]");
    if (figure) openFigure(popup, call, figure.dataset.figure, version);
    // Fava's overlay for an entry would lie under it.
    else if (target.closest(".details a")) popup.hidePopover();
  });
  return view;
}
