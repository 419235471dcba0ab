// A whole query as text, with any mistake marked at its place.

import { button, el, fill } from "./dom.js";
import { applyEdit } from "./menu.js";

const EXAMPLE = "spending in 2024 | where Expenses:Food and amount > 50 | sum by month";

/** The server counts characters, and JavaScript halves of some. */
function split(text, [start, end]) {
  const characters = [...text];
  return [[0, start], [start, end], [end]].map((range) => characters.slice(...range).join(""));
}

export function textForm(editor, page, { close, mistake }) {
  const field = el("textarea", { rows: 3, spellcheck: "false", autocapitalize: "off", "aria-label": "Query as text" });
  field.value = editor.text;
  const problem = el("div", { class: "ask-mistake", role: "alert" });
  const point = ({ message, text, place }) => {
    const [before, wrong, after] = place ? split(text, place) : [];
    fill(problem, place && el("pre", {}, before, el("mark", {}, wrong || " "), after), el("p", {}, message));
    field.ariaInvalid = "true";
    field.focus();
    if (place) field.setSelectionRange(before.length, before.length + wrong.length);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    applyEdit(page, { editor }, null, { text: field.value }).catch(point);
  };
  const onkeydown = (event) => {
    if (event.key === "Escape") close?.();
    if (event.target === field && event.key === "Enter" && !event.shiftKey && !event.isComposing) onsubmit(event);
  };
  if (mistake) queueMicrotask(() => point(mistake));
  return el("form", { class: "ask-editor", "aria-label": "Edit as text", onsubmit, onkeydown },
    field,
    problem,
    el("p", { class: "ask-quiet" }, "A source, then steps, each after a bar: ", el("code", {}, EXAMPLE)),
    el("div", { class: "ask-line" }, el("button", { type: "submit" }, "Run"), close && button("Cancel", close)));
}
