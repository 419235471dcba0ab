// The reading of the user's own LLM. The built-in parser's answer stands until it comes.

import { get } from "./api.js";
import { announce, button, el } from "./dom.js";

export function llmWait({ llm }) {
  return llm && el("p", { id: "ask-llm", class: "ask-quiet" }, `Asking ${llm.model} how to read it…`);
}

/** The reply with the LLM's reading, or null once `target` says why there is none. */
export async function readByLlm(target, { seconds }) {
  const search = new URLSearchParams(location.search);
  search.set("llm", "yes");
  const reply = await get("ask", String(search), seconds * 1000).catch((error) => {
    if (error.kind === "not-ready") throw error;
    return { notes: [error.message] };
  });
  if (!target.isConnected) return null;
  if (reply.read_by === "llm") return reply;
  target.textContent = reply.notes.at(-1) ?? "";
  announce(target.textContent);
  return null;
}

export function keepButton({ editor }, page) {
  const control = button("Keep this reading", async () => {
    if (!(await page.write("confirm", { seen: editor.seen }, location.search))) return;
    const done = el("span", { class: "ask-quiet", tabindex: -1 }, "Kept: it needs no LLM next time");
    control.replaceWith(done);
    done.focus();
  });
  return control;
}
