// A query's parts, as buttons. The server says what they are and what each can become.

import { button, el, fill, removeButton } from "./dom.js";
import { applyEdit, menuView } from "./menu.js";

/** The button of a part, or else of the one that has taken its place. */
export function partButton(root, id) {
  if (!id) return null;
  const buttons = [...root.querySelectorAll("[data-part]")];
  const within = (depth) => `${id.split("/", depth).join("/")}/`;
  const near = [2, 1].map((depth) => buttons.find(({ dataset }) => dataset.part.startsWith(within(depth))));
  return buttons.find(({ dataset }) => dataset.part === id) ?? near.find(Boolean);
}

function blockView({ title, lines, blocks }, reply, page, menus) {
  const panel = el("div", { class: "ask-panel" });
  const opener = (part, line, label, attributes) =>
    button(label, ({ currentTarget }) => menus.toggle(currentTarget, panel, { ...part, title: line.title }), {
      "data-part": part.id,
      "aria-haspopup": "listbox",
      "aria-expanded": "false",
      ...attributes,
    });
  const remove = (part) => () =>
    applyEdit(page, reply, part, { key: "remove", sides: part.on_every_side || null }).catch(({ message }) =>
      fill(panel, el("p", { class: "ask-mistake", role: "alert" }, message)));
  const adder = (part, line, label, style) =>
    opener(part, line, label, { class: style, "aria-label": `Add ${line.title === "Then" ? "step" : line.title.toLowerCase()}` });
  const chip = (part, line) => {
    if (!part.label) return adder(part, line, "+", "unset ask-more");
    return el("span", { class: "ask-chip" },
      opener(part, line, el("bdi", {}, part.label), { class: "unset ask-part", "aria-label": `${line.title}: ${part.label}` }),
      part.is_removable && removeButton(`Remove ${part.label}`, remove(part)));
  };
  const side = lines.find((line) => line.title === "Side")?.parts[0];
  const own = lines.filter((line) => line.title !== "Side");
  const [said, unsaid] = [true, false].map((has) => own.filter(({ parts }) => Boolean(parts[0].label) === has));
  return el("div", { class: "ask-block", role: "group", "aria-label": title || "Query" },
    title && el("h4", {}, title, side && removeButton(`Remove the side “${title}”`, remove(side))),
    said.length > 0 && el("div", { class: "ask-parts" }, said.map((line) =>
      el("div", {},
        el("div", { class: "ask-caption", "aria-hidden": "true" }, line.title),
        el("div", { class: "ask-chips" }, line.parts.map((part) => chip(part, line)))))),
    unsaid.length > 0 && el("div", { class: "ask-line ask-additions" }, unsaid.map((line) =>
      adder(line.parts[0], line, `+ ${line.title === "Then" ? "Step" : line.title}`, "link"))),
    panel,
    blocks.map((block) => blockView(block, reply, page, menus)));
}

export function outlineView(reply, page) {
  let open = null;
  const close = () => {
    if (!open) return;
    open.control.ariaExpanded = "false";
    open.control.focus();
    fill(open.panel);
    open = null;
  };
  const toggle = (control, panel, part) => {
    const wasOpen = open?.control === control;
    close();
    if (wasOpen) return;
    open = { control, panel };
    control.ariaExpanded = "true";
    fill(panel, menuView(part, reply, page, close));
    // On a phone, focus in the field would bring up a keyboard over the menu.
    if (matchMedia("(pointer: fine)").matches) panel.querySelector("input").focus();
  };
  return blockView(reply.editor.outline, reply, page, { toggle });
}
