// How the question was read, and the ways to say that it meant something else.

import { urlFor } from "./address.js";
import { accountLink, box, button, el, facts } from "./dom.js";
import { editor } from "./editor.js";

const ACCOUNTS_SHOWN = 6;

function offer(title, style, buttons) {
  const items = buttons.map((item) => el("li", {}, item));
  return el("div", { role: "group", "aria-label": title },
    el("h3", {}, title),
    el("ul", { class: `ask-choices ${style}` }, items));
}

function otherReadings(title, reply, page) {
  if (!reply.readings.length) return null;
  return offer(title, "stacked", reply.readings.map(({ key, text }) =>
    button(text, () => page.correct({ reading: key, accounts: [], period: null }, true), {
      class: null,
      "aria-current": String(key === page.asked.reading),
    })));
}

const isInDoubt = (reply, page) => reply.status === "flagged" || Boolean(page.asked.reading);

/** Buttons under a doubtful answer, or under one that found nothing like its topic. */
export function choices(reply, page) {
  const nearest = reply.nearest.map((account) =>
    button(account, () => page.correct({ accounts: [account] }, true), { class: null }));
  return [
    isInDoubt(reply, page) && otherReadings("Which did you mean?", reply, page),
    nearest.length > 0 && offer("Did you mean one of these?", "", nearest),
  ];
}

export function correctionNotice(page) {
  const { q, after, afterAs, reading, accounts, period } = page.asked;
  const { learnt } = page.arrival;
  if (!reading && !accounts.length && !period) return null;
  const undo = async () => {
    if (learnt && !(await page.write("forget", learnt.undo))) return;
    page.leave(urlFor({ q, after, afterAs }), { corrected: true });
  };
  const said = learnt
    ? `Remembered for this ledger: ${learnt.text}.`
    : "Read as you corrected it.";
  return box("plain", el("p", {}, said, " ", button("Undo", undo)));
}

function accountLinks(accounts) {
  const links = accounts.slice(0, ACCOUNTS_SHOWN).map(({ name, url }) => accountLink(name, url));
  const rest = accounts.length - links.length;
  return [links.map((link, index) => [index > 0 && ", ", link]), rest > 0 && ` and ${rest} more`];
}

export function readingView(reply, page) {
  const { reading } = reply;
  const panel = el("div", { id: "ask-editor", hidden: true });
  const toggle = () => {
    panel.hidden = !panel.hidden;
    change.ariaExpanded = String(!panel.hidden);
    if (panel.hidden) return change.focus();
    const others = !isInDoubt(reply, page) && otherReadings("Other readings", reply, page);
    panel.replaceChildren(editor(reply, page, others, toggle));
    panel.querySelector("input").focus();
  };
  const change = button("Change accounts or period", toggle, {
    "aria-expanded": "false",
    "aria-controls": "ask-editor",
  });
  const isFound = !reply.nearest.length;
  return el("section", { class: "ask-reading", "aria-label": "How it was read" },
    el("div", { class: "ask-line" }, el("h3", {}, "How it was read"), change),
    facts([
      ["Question", isFound && !reply.text.startsWith(reading.text) && reading.text],
      ["Accounts", isFound && accountLinks(reading.accounts)],
      ["Payees", reading.payees.join(", ")],
      ["Tags", reading.tags.map((tag) => `#${tag}`).join(", ")],
      ["Period", reading.period],
    ]),
    panel);
}
