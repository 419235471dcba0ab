// The form that changes a reading's accounts or period in place.

import { button, el, fill, removeButton } from "./dom.js";

export function withParents(accounts) {
  const lineage = (name) => name.split(":").map((_, depth, parts) => parts.slice(0, depth + 1).join(":"));
  return [...new Set(accounts.flatMap(lineage))].sort();
}

/** Chips for the chosen accounts, and a field that adds one. */
function accountPicker(initial, known, onchange) {
  const chosen = new Set(initial);
  const chips = el("ul", { class: "ask-chips" });
  const input = el("input", {
    type: "text",
    list: "ask-accounts",
    autocomplete: "off",
    placeholder: "Add an account",
    "aria-label": "Add an account",
  });
  const draw = () => {
    fill(chips, [...chosen].map((name) =>
      el("li", {}, name, removeButton(`Remove ${name}`, () => {
        chosen.delete(name);
        draw();
        onchange();
        input.focus();
      }))));
  };
  /** Takes the typed name, or the only account that contains it. False if there is none. */
  const add = () => {
    const typed = input.value.trim().toLowerCase();
    if (!typed) return true;
    const containing = known.filter((name) => name.toLowerCase().includes(typed));
    const isOneBranch = containing.every((name) => `${name}:`.startsWith(`${containing[0]}:`));
    const name = containing.find((each) => each.toLowerCase() === typed) ?? (isOneBranch && containing[0]);
    if (!name) {
      input.setCustomValidity(containing.length ? "Several accounts match. Pick one." : "The ledger has no such account.");
      return input.reportValidity();
    }
    // A parent would swallow the new account, and the change would do nothing.
    for (const other of chosen) if (name.startsWith(`${other}:`)) chosen.delete(other);
    chosen.add(name);
    input.value = "";
    draw();
    onchange();
    return true;
  };
  input.addEventListener("input", (event) => {
    input.setCustomValidity("");
    const isPicked = !event.inputType || event.inputType === "insertReplacementText";
    if (isPicked && known.includes(input.value)) add();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !input.value.trim()) return;
    event.preventDefault();
    add();
  });
  draw();
  const options = el("datalist", { id: "ask-accounts" }, known.map((value) => el("option", { value })));
  return { chosen, add, node: el("fieldset", {}, el("legend", {}, "Accounts"), chips, input, options) };
}

export function editor({ reading, nearest }, page, otherReadings, close) {
  const initial = nearest.length ? [] : reading.accounts.map(({ name }) => name);
  const isChanged = () => String([...picker.chosen].sort()) !== String([...initial].sort());
  const canTeach = page.canWrite && reading.phrase && !reading.payees.length && !reading.tags.length;
  const remember = el("input", { type: "checkbox", checked: true });
  const offer = el("label", { hidden: true }, remember, ` Remember that “${reading.phrase}” means these accounts`);
  const picker = accountPicker(initial, withParents(page.status.accounts), () => {
    offer.hidden = !canTeach || !isChanged();
  });
  const [first, last] = [reading.first, reading.last].map((value) =>
    el("input", { type: "date", value, max: "9999-12-31" }));
  const problem = el("span", { role: "alert" });

  const onsubmit = (event) => {
    event.preventDefault();
    if (!picker.add()) return;
    if (!picker.chosen.size && initial.length) return fill(problem, "Add at least one account.");
    if (first.value && last.value && first.value > last.value) {
      return fill(problem, "The period ends before it begins.");
    }
    const correction = {};
    if (isChanged()) correction.accounts = [...picker.chosen];
    if (first.value !== reading.first || last.value !== reading.last) {
      correction.period = `${first.value}..${last.value}`;
    }
    if (!Object.keys(correction).length) return close();
    page.correct(correction, canTeach && isChanged() && remember.checked);
  };
  const onkeydown = (event) => event.key === "Escape" && close();

  return el("form", { class: "ask-editor", "aria-label": "Change the reading", onsubmit, onkeydown },
    picker.node,
    offer,
    el("fieldset", {},
      el("legend", {}, "Period"),
      el("div", { class: "ask-line" },
        el("label", {}, "From ", first),
        el("label", {}, "To ", last),
        el("span", { class: "ask-quiet" }, "An empty date leaves that end open."))),
    el("div", { class: "ask-line" },
      el("button", { type: "submit" }, "Apply"),
      button("Cancel", close, { class: "muted" }),
      problem),
    otherReadings);
}
