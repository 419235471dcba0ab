// The dialog with the diff of several fixes, and the selected items that are left out of it.

import { box, el, fill, keyed } from "./dom.js";
import { diffView } from "./review-diff.js";

function leftOut(items) {
  return items.length > 0 && box("warning",
    el("strong", {}, `${items.length.toLocaleString()} left out`),
    el("ul", { "aria-label": "Left out" }, items.map(({ title, why }) => el("li", {}, el("bdi", {}, title), el("br"), el("span", { class: "ask-quiet" }, why)))));
}

export function showBatch(dialog, { ids, hunks, left_out: left }, fix) {
  const fixes = ids.length > 1 ? `${ids.length.toLocaleString()} fixes` : "1 fix";
  const apply = ids.length > 0 && (() => {
    dialog.close();
    fix();
  });
  dialog.keys = { a: apply };
  fill(dialog,
    el("h2", { id: "review-dialog-title" }, apply ? `What ${fixes} would change` : "None of these can be fixed from here"),
    el("div", { class: "review-many", tabindex: -1, autofocus: true }, leftOut(left), diffView(hunks)),
    el("div", { class: "review-actions" },
      apply && keyed(`Apply ${fixes}`, "a", apply, { class: null }),
      keyed("Cancel", "Esc", () => dialog.close())));
  dialog.showModal();
}
