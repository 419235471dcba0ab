// The open items, one of them unfolded, and the switch between their kinds.

import { button, el } from "./dom.js";

export const kindName = (kind) => kind.charAt(0).toUpperCase() + kind.slice(1).replaceAll("-", " ");

/** [kind, count] pairs, in the order of each kind's worst item. */
export function kindsOf(items) {
  const counts = new Map();
  for (const { kind } of items) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts];
}

export function kindsView(page) {
  const { items } = page.queue;
  const kinds = kindsOf(items);
  const chip = (kind, count) =>
    button([kind ? kindName(kind) : "All", el("span", {}, count.toLocaleString())], () => page.filter(kind), {
      class: "unset",
      "aria-pressed": String(page.view.kind === kind),
    });
  return kinds.length > 1 && [chip(null, items.length), kinds.map((pair) => chip(...pair))];
}

function checkbox(label, checked, onclick) {
  return el("input", { type: "checkbox", "aria-label": label, checked, onclick });
}

function row(item, page) {
  const [isCurrent, isChosen] = [item.id === page.view.current, page.view.chosen.has(item.id)];
  const title = item.title || kindName(item.kind);
  const tags = el("span", { class: "review-tags" },
    item.is_new && el("span", { class: "review-new" }, "New"),
    el("span", { class: `review-kind ${item.is_use === 1 ? "grave" : ""}` }, kindName(item.kind)),
    item.date && el("time", {}, item.date));
  const outline = isCurrent && item.outline;
  const message = outline ? [outline.lead, outline.points.map((point) => el("span", { class: "review-point" }, point))] : item.message;
  const head = [el("bdi", { class: "review-title" }, title), tags, el("span", { class: "review-message" }, message)];
  return el("li", { class: `review-item ${isCurrent ? "current" : ""} ${isChosen ? "chosen" : ""}`, "data-id": item.id },
    page.canWrite &&
      el("label", {}, checkbox(`Select ${title}`, isChosen, ({ shiftKey }) => page.choose(item.id, shiftKey))),
    button(head, () => isCurrent || page.goTo(item.id), { class: "unset review-top", "aria-expanded": String(isCurrent) }),
    isCurrent && page.card);
}

function nothing({ audit, faults }) {
  const [title, detail] = audit
    ? ["Nothing to review", "What the next audit finds, and any answer that is in doubt, will wait here."]
    : ["No audit has run yet", "It looks for duplicates, wrong categories, slipped decimals and more, and changes nothing."];
  return faults.length === 0 &&
    el("div", { class: `review-empty ${audit ? "clear" : ""}` }, el("strong", {}, title), el("p", { class: "ask-quiet" }, detail));
}

export function listView(page) {
  const { shown, view } = page;
  if (!shown.length) return nothing(page.queue);
  const rest = shown.length - view.limit;
  const isAll = shown.every(({ id }) => view.chosen.has(id));
  return [
    page.canWrite && shown.length > 1 &&
      el("label", { class: "review-all" }, checkbox(null, isAll, () => page.chooseAll()), "Select all"),
    el("ol", { class: "review-items", "aria-label": "To review" }, shown.slice(0, view.limit).map((item) => row(item, page))),
    rest > 0 && button(`Show more (${rest.toLocaleString()} left)`, () => page.showMore()),
  ];
}
