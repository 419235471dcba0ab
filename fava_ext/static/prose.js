// The sentences that answer an open question. They follow its entries, which are shown at once.

import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { entryTable } from "./evidence.js";
import { pause, progressText } from "./loading.js";

const SUPPORT = { full: "fully supported", partial: "partly supported", none: "not supported" };

function sentence({ text, is_sup: support, entries, entry_count: count, has_more_entries: isCut }) {
  const cited = `${count} ${entries.length === 1 ? "entry" : "entries"}`;
  return el("li", {},
    el("details", {},
      el("summary", {},
        el("span", { dir: "ltr" }, text), " ",
        el("span", { class: `ask-cited ${support}` }, `${cited}, ${SUPPORT[support]}`)),
      isCut && el("p", { class: "ask-quiet" }, `The latest ${entries.length}:`),
      entryTable(entries)));
}

export function proseView({ prose, is_writing: isWriting }) {
  if (isWriting) return el("p", { id: "ask-writing", class: "ask-quiet" }, "Writing…");
  return prose.length > 0 && el("ul", { class: "ask-prose", "aria-label": "In words" }, prose.map(sentence));
}

/** The whole reply, or null if the page was left before it came. */
export async function written(target, search) {
  let reply = await get("prose", search);
  for (let polls = 0; reply.state === "loading" && target.isConnected; polls += 1) {
    fill(target, progressText(reply));
    await pause(polls);
    reply = await get("prose", search);
  }
  return target.isConnected ? reply : null;
}
