// How the question was read, and the ways to say that it meant something else.

import { packed, UNCORRECTED, urlFor } from "./address.js";
import { box, button, el, fill } from "./dom.js";
import { outlineView } from "./outline.js";
import { textForm } from "./query-text.js";

const SHORT_LABEL = 40;

function offer(title, style, buttons) {
  const items = buttons.map((item) => el("li", {}, item));
  return el("div", { role: "group", "aria-label": title },
    el("h3", {}, title),
    el("ul", { class: `ask-choices ${style}` }, items));
}

function readingButtons(title, readings, page) {
  const style = readings.some(({ text }) => text.length > SHORT_LABEL) ? "stacked" : "";
  return offer(title, style, readings.map(({ key, text }) =>
    button(text, () => page.correct({ ...UNCORRECTED, reading: key }, true), {
      class: null,
      "aria-current": String(key === page.asked.reading),
    })));
}

const isInDoubt = (reply, page) => reply.status === "flagged" || Boolean(page.asked.reading);

/** Buttons under a doubtful answer, or under one that found nothing like its topic. */
export function choices(reply, page) {
  const asked = reply.clarification;
  const nearest = reply.nearest.map((account) =>
    button(account, () => page.correct({ accounts: [account] }, true), { class: null }));
  return [
    isInDoubt(reply, page) && asked && readingButtons(asked.question, asked.options, page),
    nearest.length > 0 && offer("Did you mean one of these?", "", nearest),
  ];
}

export function correctionNotice(page) {
  const { learnt, before = { ...page.asked, ...UNCORRECTED } } = page.arrival;
  if (!packed(page.asked) || !(before.q || before.query)) return null;
  const undo = async () => {
    if (learnt && !(await page.write("forget", learnt.undo))) return;
    page.leave(urlFor(before), { corrected: true });
  };
  const said = learnt
    ? `Remembered for this ledger: ${learnt.text}.`
    : "Read as you corrected it.";
  return box("plain", el("p", {}, said, " ", button("Undo", undo)));
}

/** A button that shows what `content` makes below the outline, and hides it again. */
function disclosure(label, panel, content) {
  const close = () => {
    fill(panel);
    control.ariaExpanded = "false";
    control.focus();
  };
  const control = button(label, () => {
    if (control.ariaExpanded === "true") return close();
    control.ariaExpanded = "true";
    fill(panel, content(close));
    panel.querySelector("textarea, button").focus();
  }, { "aria-expanded": "false" });
  return control;
}

export function readingView(reply, page) {
  const { reading, editor } = reply;
  const [text, others] = [el("div"), el("div")];
  const hasOthers = reply.readings.length > (isInDoubt(reply, page) ? reply.clarification?.options.length ?? 0 : 0);
  const isSaid = reply.nearest.length > 0 || !page.asked.q || reply.text.includes(reading.text);
  return el("section", { class: "ask-reading", "aria-label": "How it was read" },
    el("div", { class: "ask-line" },
      el("h3", {}, "How it was read"),
      el("span", { class: "ask-quiet ask-how" }, "Pick a part to change it."),
      hasOthers && disclosure("Other readings", others, () => readingButtons("Other readings", reply.readings, page)),
      disclosure("Edit as text", text, (close) => textForm(editor, page, { close }))),
    others,
    text,
    !isSaid && el("p", {}, reading.text),
    outlineView(reply, page));
}
