// A few lines about these books, for the empty page. Each figure opens to its query.

import { urlFor } from "./address.js";
import { get } from "./api.js";
import { el, facts } from "./dom.js";

async function awaitingReview() {
  const { count } = await get("../Review/count");
  const href = new URL("../Review/", import.meta.url);
  const text = count ? `${count.toLocaleString("en")} ${count === 1 ? "item" : "items"}` : "Nothing is in the queue";
  return ["Awaiting review", el("a", { href }, text)];
}

function line({ title, parts }) {
  const links = parts.map(({ text, query, q }) => el("a", { href: urlFor({ q, query }) }, text));
  return [title, links.map((link, index) => [index > 0 && " · ", link])];
}

/** A line that cannot be had is left out: the page is there to be asked. */
export async function glance() {
  const [{ lines }, review] = await Promise.all([
    get("glance", location.search).catch(() => ({ lines: [] })),
    awaitingReview().catch(() => null),
  ]);
  const pairs = [...lines.map(line), review].filter(Boolean);
  return pairs.length > 0 &&
    el("section", { class: "ask-glance", "aria-label": "These books" }, el("h2", {}, "These books"), facts(pairs));
}
