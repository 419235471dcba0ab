// Waits for the models and the index, and shows how far they are.

import { get } from "./api.js";
import { announce, box, el, fill } from "./dom.js";

const POLL_MS = 400;

function progress({ stage, done, total, seconds }) {
  const counted = total ? `: ${done.toLocaleString()} of ${total.toLocaleString()}` : "…";
  const waited = seconds >= 3 ? `${seconds} s so far. ` : "";
  return {
    title: stage + counted,
    detail: `${waited}You can ask already, and the rest of Fava works meanwhile.`,
  };
}

/** The status once it is no longer "loading", or null if the page was left before that. */
export async function settled(target, retry) {
  const title = el("p");
  const bar = el("progress", { "aria-label": "Loading" });
  const detail = el("p", { class: "ask-quiet" });
  let status = await get("status", retry ? "retry=1" : "");
  if (status.state === "loading") fill(target, box("loading", title, bar, detail));
  while (status.state === "loading" && target.isConnected) {
    ({ title: title.textContent, detail: detail.textContent } = progress(status));
    if (status.total) bar.value = status.done / status.total;
    else bar.removeAttribute("value");
    announce(status.stage);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    status = await get("status");
  }
  return target.isConnected ? status : null;
}
