// Fava loads this on every page, for the count in its sidebar and the marks in its journal.

const endpoint = (name) => new URL(`../extension/Review/${name}`, import.meta.url);

function showCount(count) {
  const link = document.querySelector('aside a[href*="/extension/Review/"]');
  link?.querySelector(".review-count")?.remove();
  if (!link || !count) return;
  const bubble = Object.assign(document.createElement("span"), { className: "review-count", textContent: count });
  // As Fava's own bubbles, whose class is private to it.
  bubble.style.cssText =
    "float: right; padding: 0 8px; font-size: 0.9em; border-radius: 12px;" +
    "color: var(--sidebar-color); background: var(--sidebar-border)";
  link.append(bubble);
}

const markStyles = document.head.appendChild(document.createElement("style"));

/** As styles, which also reach the rows that Fava draws later. `marks` has a message for each link. */
function markJournal(marks) {
  markStyles.textContent = Object.entries(marks).map(([link, message]) => `
    .journal > li:has(> p > .datecell > a[href="${CSS.escape(link)}"])::after {
      content: "${CSS.escape(`Review: ${message}`)}";
      display: block; padding: 2px 8px; font-size: 0.9em;
      border-left: 4px solid var(--warning); background: var(--background-darker);
    }`).join("");
}

/** Fava tells an extension nothing of a saved file, and knows nothing of a nightly audit. */
const RECOUNT_MS = 10_000;
let latest = 0;
let timer;

async function recount() {
  const own = (latest += 1);
  clearTimeout(timer);
  // The page itself counts, and reports what goes wrong.
  if (document.hidden || document.getElementById("review")) return;
  const body = await fetch(endpoint("count")).then((response) => response.json()).catch(() => null);
  if (own !== latest) return;
  timer = setTimeout(recount, RECOUNT_MS);
  if (!body?.ok) return;
  showCount(body.data.count);
  markJournal(body.data.marks);
}

for (const name of ["focus", "visibilitychange", "beancount-rag:posted"]) addEventListener(name, recount);

export default {
  onPageLoad: recount,

  async onExtensionPageLoad() {
    const root = document.getElementById("review");
    if (!root) return;
    try {
      const { show } = await import(endpoint("review.js"));
      show(root, showCount);
    } catch (error) {
      root.querySelector("#review-list").textContent =
        `The page could not be loaded (${error.message}). Reload it to try again.`;
    }
  },
};
