// A ledger's lines, with what a fix would take out and put in.

import { el } from "./dom.js";

const TAGS = { "-": "del", "+": "ins", " ": "div" };

/** `text`, with the words that `other` lacks marked. */
function marked(text, other) {
  const words = (line) => line.split(/(\s+|")/);
  const known = new Set(words(other));
  return words(text).map((word) => (word.trim() && !known.has(word) ? el("mark", {}, word) : word));
}

function line({ sign, text, lineno }, index, lines) {
  const twin = lines[index + (sign === "-" ? 1 : -1)];
  const isPaired = sign !== " " && twin && twin.sign !== " " && twin.sign !== sign;
  const attributes = { class: `review-line ${/^\s/.test(text) ? "indented" : ""}`, "data-sign": sign, "data-gutter": `${lineno ?? ""} ${sign}` };
  return el(TAGS[sign], attributes, isPaired ? marked(text, twin.text) : text);
}

export function diffView(hunks) {
  return el("div", {}, hunks.map(({ file, lines }) =>
    el("div", { class: "review-diff", role: "group", "aria-label": `Lines of ${file}` },
      el("div", {}, el("p", {}, file), lines.map(line)))));
}
