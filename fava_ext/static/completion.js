// Offers the ledger's own names for the words before the caret. Nothing is chosen unless the user
// moves to it, so Enter still asks what was typed.

import { get } from "./api.js";
import { announce, el, fill, wrapping } from "./dom.js";

const PAUSE_MS = 80;
/** No name is looked for further back than this. */
const LONGEST = 80;

export function completeNames(input, list) {
  let names = [];
  /** The text before the caret that they were found for. */
  let foundFor = "";
  let active = -1;
  let timer = null;
  /** Counts the changes, so that a late reply to an earlier one is dropped. */
  let turn = 0;

  const before = () => input.value.slice(0, input.selectionStart);
  const activate = (index) => {
    active = index;
    for (const [at, item] of [...list.children].entries()) item.ariaSelected = String(at === index);
    if (index < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[index].id);
    list.children[index].scrollIntoView({ block: "nearest" });
  };
  const show = (found) => {
    names = found;
    fill(list, found.map((one, index) =>
      el("li", { id: `ask-name-${index}`, role: "option", onclick: () => pick(one) },
        el("bdi", {}, wrapping(one.name)), " ", el("span", { class: "ask-quiet" }, one.kind))));
    list.hidden = !found.length;
    input.ariaExpanded = String(found.length > 0);
    activate(-1);
  };
  const close = () => {
    turn += 1;
    clearTimeout(timer);
    show([]);
  };
  const pick = ({ name, replaces }) => {
    // More may have been typed since the list was drawn.
    const [start, end] = [foundFor.length - replaces.length, input.selectionStart];
    const gap = /^\s/.test(input.value.slice(end)) ? "" : " ";
    input.setRangeText(name + gap, Math.min(start, end), end, "end");
    input.dispatchEvent(new Event("input"));
    close();
    input.focus();
  };
  const look = async () => {
    const [asked, typed] = [turn, before()];
    const search = new URLSearchParams({ typed: [...typed].slice(-LONGEST).join("") });
    const found = await get("names", String(search)).then((reply) => reply.names, () => []);
    if (asked !== turn || typed !== before() || document.activeElement !== input) return;
    const wasOpen = !list.hidden;
    foundFor = typed;
    show(found);
    if (found.length && !wasOpen) announce(`${found.length} ${found.length > 1 ? "names" : "name"}. Use the down arrow to choose.`);
  };

  input.addEventListener("input", () => {
    const isInWord = /^[\p{Script=Latin}\p{N}]/u.test(input.value.slice(input.selectionStart));
    if (isInWord || !before().trim()) return close();
    turn += 1;
    clearTimeout(timer);
    activate(-1);
    timer = setTimeout(look, PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const takes = active >= 0 && (event.key === "Enter" || (event.key === "Tab" && !event.shiftKey));
    if (step && names.length) activate(((active + 1 + step + names.length + 1) % (names.length + 1)) - 1);
    else if (takes) pick(names[active]);
    else if (event.key === "Escape" && !list.hidden) close();
    else {
      if (["Enter", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) close();
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  });
  input.addEventListener("blur", close);
  input.addEventListener("pointerdown", close);
  // The focus stays in the box, and a phone's keyboard stays up.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}
