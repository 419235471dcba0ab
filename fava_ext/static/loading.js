// Waits for the models and the index, and shows how far they are.

import { get } from "./api.js";
import { announce, box, el, fill } from "./dom.js";

const POLL_MS = 400;

export function progressBox({ stage, done, total, seconds }, remark) {
  const counted = total ? `: ${done.toLocaleString()} of ${total.toLocaleString()}` : "…";
  return box("loading",
    el("p", {}, stage + counted),
    el("progress", { "aria-label": "Loading", value: total ? done / total : null }),
    el("p", { class: "ask-quiet" }, seconds >= 3 && `${seconds} s so far. `, remark));
}

/** The status once it is no longer "loading", or null if the page was left before that. */
export async function settled(target, retry) {
  let status = await get("status", retry ? "retry=1" : "");
  while (status.state === "loading" && target.isConnected) {
    fill(target, progressBox(status, "You can ask already, and the rest of Fava works meanwhile."));
    announce(status.stage);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    status = await get("status");
  }
  return target.isConnected ? status : null;
}
