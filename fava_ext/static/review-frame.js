// What stands around the list: the audit's state above, reminders below, and the bar at the foot.

import { accountLink, box, button, el, keyed, showMore } from "./dom.js";
import { progressBox } from "./loading.js";
import { kindName } from "./review-list.js";

const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

function lastRan(at) {
  const [then, midnight] = [new Date(at), (time) => new Date(time).setHours(0, 0, 0, 0)];
  const days = Math.round((midnight(Date.now()) - midnight(then)) / 86_400_000);
  const clock = then.toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const day = ["today", "yesterday"][days];
  const text = day ? `${day} at ${clock}` : days > 0 ? `${days} days ago` : `on ${at.slice(0, 10)}`;
  return ["Last audit: ", el("time", { datetime: at, title: then.toLocaleString() }, text)];
}

export function headView(page) {
  const { items, audit, running, faults, read_only: isReadOnly } = page.queue;
  const isRunning = running?.state === "loading";
  return [
    el("div", { class: "ask-line" },
      el("h2", {}, items.length ? `${items.length.toLocaleString()} to review` : "Review"),
      audit && el("span", { class: "ask-quiet" }, lastRan(audit.at)),
      isReadOnly
        ? el("span", { class: "ask-quiet" }, "Fava is read-only.")
        : button("Run audit now", () => page.runAudit(), { class: audit ? "muted" : null, disabled: isRunning })),
    isRunning && progressBox(running, "You can go on reviewing meanwhile."),
    running?.state === "failed" && box("fault", el("p", {}, running.message)),
    faults.map((fault) => box("fault", el("p", {}, fault))),
    audit?.notes.map((note) => box("plain", el("p", {}, note))),
  ];
}

function plainList(rows, shown) {
  return [el("ul", { class: "review-plain" }, rows), showMore(rows, shown, `Show all ${rows.length}`)];
}

function reminders(page) {
  const rows = page.queue.reminders.map(({ id, message, account }) =>
    el("li", {},
      el("span", {}, message),
      account && Object.assign(accountLink("Account", account.url), { title: account.name }),
      page.canWrite && [button("Snooze a month", () => page.snooze([id], 30)), button("Dismiss", () => page.dismiss([id]))]));
  return rows.length > 0 && el("section", { "aria-label": "Reminders" }, el("h3", {}, "Reminders"), plainList(rows, 5));
}

function folded(name, summary, page, ...content) {
  const ontoggle = ({ target }) => (page.view.unfolded[name] = target.open);
  return el("details", { open: page.view.unfolded[name], ontoggle }, el("summary", {}, summary), el("div", {}, content));
}

function aside(page) {
  const rows = page.queue.aside.map(({ id, kind, date, title, message, until }) =>
    el("li", {},
      el("span", { title: message }, [kindName(kind), date, date ? title : message].filter(Boolean).join(" · ")),
      el("span", { class: "ask-quiet" }, until ? `Snoozed until ${until}` : "Dismissed"),
      page.canWrite && button("Reopen", () => page.act("reopen", { ids: [id] }))));
  return rows.length > 0 && folded("aside", `Dismissed and snoozed (${rows.length})`, page, plainList(rows, 20));
}

function oldBooks(page) {
  const { accepted, items } = page.queue;
  if (!accepted && !(page.canWrite && items.length > 1)) return null;
  const input = el("input", { type: "date", max: "9999-12-31", value: accepted?.before });
  const onsubmit = (event) => {
    event.preventDefault();
    if (!input.value) return input.focus();
    page.act("accept", { before: input.value });
  };
  const summary = accepted
    ? `Entries before ${accepted.before} are accepted (${counted(accepted.count, "finding")})`
    : "Accept old entries";
  return folded("old", summary, page,
    el("p", { class: "ask-quiet" }, "Findings on earlier entries are left out, in later audits too."),
    page.canWrite && el("form", { class: "review-actions", onsubmit },
      el("label", {}, "Accept everything before ", input),
      el("button", { type: "submit", class: "muted" }, "Accept"),
      accepted && button("Review them after all", () => page.act("accept", { before: null }))));
}

export const extrasView = (page) => [reminders(page), aside(page), oldBooks(page)];

function chosenBar(page) {
  const ids = [...page.view.chosen];
  const fixes = page.chosenFixes.length;
  return box("chosen",
    el("p", {}, el("strong", {}, `${ids.length.toLocaleString()} selected`)),
    el("div", { class: "review-actions" },
      fixes > 0 && keyed(fixes > 1 ? `See ${fixes} fixes` : "See 1 fix", "a", () => page.previewChosen(), { class: null }),
      keyed("Dismiss them", "d", () => page.dismiss(ids)),
      keyed("Snooze them", "s", () => page.snooze(ids, 7)),
      keyed("Clear", "Esc", () => page.chooseNone(), { class: "link" })));
}

function legend(page) {
  const keys = [[["j", "k"], "next, previous"], [["[", "]"], "kind"], [["e"], "editor"]];
  if (page.canWrite) {
    keys.push([["a"], "apply"], [["d"], "dismiss"], [["s"], "snooze"], [["x"], "select"], [["X"], "all"], [["u"], "undo"]);
  }
  return el("div", { class: "ask-line review-keys" },
    keys.map(([names, purpose]) => el("span", {}, names.map((name) => el("kbd", {}, name)), purpose)));
}

export function barView(page) {
  const { said, chosen } = page.view;
  const { undo } = page.queue;
  const undoButton = page.canWrite && undo && keyed("Undo", "u", () => page.undo(), { class: "link", title: undo.label });
  const isLatest = said?.text === `${undo?.label}.`;
  return [
    said && box(said.isFault ? "fault" : "plain", el("p", {}, said.text), isLatest && undoButton),
    !isLatest && chosen.size === 0 && undoButton && el("p", { class: "ask-quiet review-last" }, el("span", {}, `Last: ${undo.label}.`), undoButton),
    chosen.size > 0 && chosenBar(page),
    page.shown.length > 0 && legend(page),
  ];
}
