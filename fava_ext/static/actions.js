// What can be done with an answer: query, export, share, save, flag.

import { packed, urlFor } from "./address.js";
import { get } from "./api.js";
import { announce, button, el } from "./dom.js";
import { keepButton } from "./llm.js";

async function download(page) {
  try {
    const { text } = await get("csv", location.search);
    // Without the byte-order mark Excel takes UTF-8 for a legacy encoding.
    const file = new Blob(["\ufeff", text.replace(/^\ufeff/, "")], { type: "text/csv" });
    const href = URL.createObjectURL(file);
    el("a", { href, download: "answer.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    page.say(error.message);
  }
}

async function copyLink(control, page) {
  const { href } = urlFor(page.asked);
  try {
    await navigator.clipboard.writeText(href);
    control.textContent = "Link copied";
    announce("Link copied.");
  } catch {
    // Browsers have no clipboard for a Fava served over plain HTTP to another machine.
    const field = el("input", { type: "text", readonly: true, value: href, "aria-label": "Link" });
    control.replaceWith(field);
    field.focus();
    field.select();
  }
}

function saveButton(page) {
  // The store takes questions for the same whatever their case, spacing and last mark.
  const key = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").replace(/[?. ]+$/, "");
  const question = page.asked.q;
  const same = () => page.status.library.saved.find((item) => key(item.question) === key(question));
  const isCorrected = Boolean(packed(page.asked));
  let savedHere = false;
  const isSaved = () => same() && (savedHere || (isCorrected ? page.asked.query && same().query === page.asked.query : !same().query));
  const label = () => (isSaved() ? "Remove from saved" : same() ? "Save as it is read now" : "Save question");
  const control = button(label(), async () => {
    const saves = !isSaved();
    if (await page.write(saves ? "save" : "unsave", { question }, location.search)) {
      savedHere = saves;
      control.textContent = label();
      announce(isSaved() ? "Saved." : "Removed.");
    }
  });
  page.root.addEventListener("librarychange", () => (control.textContent = label()));
  return control;
}

function flagButton(page) {
  const control = button("This is wrong", async () => {
    if (!(await page.write("flag", {}, location.search))) return;
    const done = el("span", { class: "ask-quiet", tabindex: -1 }, "Kept for review");
    control.replaceWith(done);
    done.focus();
  });
  return control;
}

export function reportActions(request, page) {
  const url = urlFor();
  url.pathname = new URL("../Reports/", import.meta.url).pathname;
  url.searchParams.set("report", JSON.stringify(request));
  return el("div", { class: "ask-line ask-actions" },
    el("a", { href: url }, "Open in Reports"),
    button("Copy link", ({ currentTarget }) => copyLink(currentTarget, page)),
    page.canWrite && page.standsAlone && saveButton(page));
}

export function actions(reply, page) {
  const { url, differs } = reply.bql ?? {};
  return el("div", { class: "ask-line ask-actions" },
    url && el("a", { href: url, "aria-describedby": differs && "ask-differs" }, "Open in Query"),
    (reply.table || reply.entries.length > 0) && button("Download CSV", () => download(page)),
    button("Copy link", ({ currentTarget }) => copyLink(currentTarget, page)),
    page.canWrite && page.asked.q && reply.stands_alone && saveButton(page),
    page.canWrite && reply.read_by === "llm" && keepButton(reply, page),
    page.canWrite && page.asked.q && reply.status !== "flagged" && flagButton(page),
    url && differs && el("p", { id: "ask-differs", class: "ask-quiet ask-differs" }, `The Query page differs. ${differs}`));
}
