// Builds elements. Strings become text nodes, so nothing from a ledger or a question is markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `attributes` may hold listeners (onclick). False and null attributes and children are left out. */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...present(children));
}

export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", class: "link", onclick, ...attributes }, label);
}

/** A button that shows its key. The second click of a double one would hit the next item's. */
export function keyed(label, key, action, attributes = {}) {
  const onclick = ({ detail }) => detail < 2 && action();
  return button([label, el("kbd", { "aria-hidden": "true" }, key)], onclick, { class: "muted", ...attributes });
}

export function removeButton(label, onclick) {
  return button("×", onclick, { class: "unset ask-remove", "aria-label": label, title: label });
}

/** A name that wraps after a colon. */
export function wrapping(name) {
  return name.split(/(?<=:)/).map((part, index) => [index > 0 && el("wbr"), part]);
}

export function accountLink(name, href) {
  return el("a", { href }, wrapping(name));
}

export function box(kind, ...children) {
  return el("div", { class: `ask-box ${kind}` }, children);
}

/** A list of [term, description] pairs. Pairs without a description are left out. */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => present([value]).length);
  const rows = given.map(([term, value]) => [el("dt", {}, term), el("dd", {}, value)]);
  return el("dl", { class: "ask-facts" }, rows);
}

/** Hides all but the first `count` items, and returns the button that shows the rest. */
export function showMore(items, count, label, fewest = 3) {
  const rest = items.slice(count);
  if (rest.length < fewest) return null;
  for (const item of rest) item.hidden = true;
  return button(label, ({ currentTarget }) => {
    for (const item of rest) item.hidden = false;
    rest[0].tabIndex = -1;
    rest[0].focus();
    currentTarget.remove();
  });
}

/** Has a screen reader say this. */
export function announce(text) {
  const announcer = document.querySelector("#ask-announcer, #review-announcer");
  if (announcer && announcer.textContent !== text) announcer.textContent = text;
}
