// Waits for the models and the index, and shows how far they are.

import { get } from "./api.js";
import { announce, box, el, fill } from "./dom.js";

/** A small ledger is ready again within a tenth of a second, so the first polls come quickly. */
export function pause(polls) {
  return new Promise((resolve) => setTimeout(resolve, Math.min(50 * (polls + 1), 400)));
}

export function progressText({ stage, done, total }) {
  return stage + (total ? `: ${done.toLocaleString()} of ${total.toLocaleString()}` : "…");
}

export function progressBox(status, remark) {
  const { done, total, seconds } = status;
  return box("loading",
    el("p", {}, progressText(status)),
    el("progress", { "aria-label": "Loading", value: total ? done / total : null }),
    el("p", { class: "ask-quiet" }, seconds >= 3 && `${seconds} s so far. `, remark));
}

/** The status once it is no longer "loading", or null if the page was left before that. */
export async function settled(target, retry, search = "") {
  let status = await get("status", retry ? `retry=1&${search}` : search);
  for (let polls = 0; status.state === "loading" && target.isConnected; polls += 1) {
    fill(target, progressBox(status, "You can ask already, and the rest of Fava works meanwhile."));
    announce(status.stage);
    await pause(polls);
    status = await get("status", search);
  }
  return target.isConnected ? status : null;
}

/** Shows the index's progress for as long as it is being built. */
export async function watchIndex(target, indexing) {
  while (indexing && target.isConnected) {
    fill(target, progressBox(indexing, "You can ask meanwhile. Entries are found by their words until then."));
    await new Promise((resolve) => setTimeout(resolve, 1500));
    ({ indexing } = await get("status", "starters=no").catch(() => ({})));
  }
  fill(target);
}
