// The menu of one part of a query: a field, and the choices that the server finds for it.

import { UNCORRECTED } from "./address.js";
import { getWith } from "./api.js";
import { announce, button, el, fill } from "./dom.js";

const PROMPTS = {
  Account: "Type part of an account's name",
  Payee: "Type part of a payee's name",
  Condition: "Type an amount, a tag or a few words",
  Period: "Type one, such as March 2024 or 2024-01-15..2024-02-20",
  Ranking: "Type how many",
  Value: "Type a number",
};

/** Goes to the query as the server makes it of this edit. Throws if it would not run. */
export async function applyEdit(page, { editor }, part, edit, teach = false) {
  const { query } = await getWith("edit", { seen: editor.seen, part: part?.id, ...edit });
  if (page.root.isConnected) await page.correct({ ...UNCORRECTED, query }, teach, part?.id);
}

function option(label, checked) {
  const box = el("input", { type: "checkbox", checked });
  return { box, node: el("label", {}, box, " ", label) };
}

export function menuView(part, reply, page, close) {
  const title = `${part.label ? "Change" : "Add"} ${part.title === "Then" ? "step" : part.title.toLowerCase()}`;
  const list = el("ul", { id: "ask-menu", role: "listbox", "aria-label": "Choices", tabindex: -1 });
  const note = el("p", { class: "ask-quiet" });
  const problem = el("p", { class: "ask-mistake", role: "alert" });
  const input = el("input", {
    type: "text",
    role: "combobox",
    dir: "auto",
    autocomplete: "off",
    spellcheck: "false",
    placeholder: PROMPTS[part.title] ?? "Type to narrow the list",
    "aria-label": title,
    "aria-controls": "ask-menu",
    "aria-expanded": "true",
    "aria-autocomplete": "list",
  });
  const { phrase } = reply.reading;
  const remember = page.canWrite && phrase && part.teaches && option(`Remember this for “${phrase}”`, true);
  const sides = part.on_every_side !== null && option("On every side", part.on_every_side);
  let shown = { typed: "", choices: [] };
  let active = 0;
  let loading = null;

  const activate = (index) => {
    active = index;
    for (const [at, item] of [...list.children].entries()) item.ariaSelected = String(at === index);
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
    list.children[index]?.scrollIntoView({ block: "nearest" });
  };
  const pick = ({ key, begins }) => {
    if (begins) {
      input.value = begins;
      input.focus();
      return load();
    }
    const edit = { key, typed: shown.typed, sides: sides?.box?.checked || null };
    applyEdit(page, reply, part, edit, remember?.box?.checked).catch(({ message }) => fill(problem, message));
  };
  const draw = ({ choices, has_more: hasMore }, typed) => {
    shown = { typed, choices };
    fill(list, choices.map((choice, index) =>
      el("li", { id: `ask-choice-${index}`, role: "option", onclick: () => pick(choice) },
        el("bdi", {}, choice.label), choice.hint && [" ", el("span", { class: "ask-quiet" }, choice.hint)])));
    const isBegun = !typed || typed.endsWith(" ");
    fill(note, choices.length ? hasMore && "There are more. Type to find them." : isBegun ? "Type the value." : "Nothing matches.");
    if (!choices.length) announce(note.textContent);
    activate(0);
  };
  const load = () => {
    const typed = input.value;
    fill(problem);
    loading = getWith("menu", { seen: reply.editor.seen, part: part.id, typed }).then(
      (menu) => typed === input.value && draw(menu, typed),
      ({ message }) => fill(problem, message),
    );
  };
  input.addEventListener("input", load);
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if ((!step && event.key !== "Enter") || event.isComposing) return;
    event.preventDefault();
    // A quick typist must not get a choice that was offered for fewer letters.
    await loading;
    const count = shown.typed === input.value ? shown.choices.length : 0;
    if (count && step) activate((active + step + count) % count);
    else if (count) pick(shown.choices[active]);
  });
  load();

  const onkeydown = (event) => event.key === "Escape" && close();
  return el("div", { class: "ask-editor", role: "group", "aria-label": title, onkeydown },
    el("div", { class: "ask-field" }, input, button("Cancel", close)),
    (remember || sides) && el("div", { class: "ask-line" }, remember?.node, sides?.node),
    problem,
    list,
    note);
}
