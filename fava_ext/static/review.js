// The Review page's course. Fava calls show() afresh after every navigation and reload.

import { get, post } from "./api.js";
import { announce, box, button, el, fill } from "./dom.js";
import { showBatch } from "./review-batch.js";
import { cardView } from "./review-cards.js";
import { barView, extrasView, headView } from "./review-frame.js";
import { listen } from "./review-keys.js";
import { kindsOf, kindsView, listView } from "./review-list.js";
import { showStatement } from "./statement.js";

const POLL_MS = 500;
const ROWS_AT_ONCE = 100;

/** Outlives the page, so that a visit to the editor comes back to the same item. */
const view = { kind: null, current: null, index: 0, chosen: new Set(), limit: ROWS_AT_ONCE, unfolded: {}, said: null };
let leave = new AbortController();

class Page {
  constructor(root, showCount) {
    Object.assign(this, { root, showCount, view, queue: null, card: null, cardKeys: {}, waiting: 0 });
    this.cards = new Map();
    /** By an item's id, what follows the id to ask for another fix than its own. */
    this.options = new Map();
    this.turn = Promise.resolve();
  }

  part(name) {
    return this.root.querySelector(`#review-${name}`);
  }

  get canWrite() {
    return !this.queue.read_only;
  }

  get shown() {
    return this.queue.items.filter(({ kind }) => !view.kind || kind === view.kind);
  }

  get chosenFixes() {
    return this.queue.items.filter(({ id, has_fix: hasFix }) => hasFix && view.chosen.has(id)).map(({ id }) => id);
  }

  say(text, isFault = false) {
    view.said = { text, isFault };
    announce(text);
  }

  /** Keys may come faster than Fava answers. */
  inTurn(task) {
    this.waiting += 1;
    this.root.ariaBusy = "true";
    this.turn = this.turn.then(task).catch((error) => this.fail(error)).finally(() => {
      this.waiting -= 1;
      this.root.ariaBusy = String(this.waiting > 0);
    });
    return this.turn;
  }

  async fail(error) {
    const retry = button("Try again", () => this.inTurn(() => this.load()), { class: null });
    if (!this.queue) return fill(this.part("list"), box("fault", el("p", {}, error.message), retry));
    this.say(error.message, true);
    // Whatever still stands is left as it is, with what was typed into it.
    await this.refresh().catch(() => {});
    fill(this.part("bar"), barView(this));
  }

  /** The id that asks for the fix which was chosen for this item. */
  asked(id) {
    return id + (this.options.get(id) ?? "");
  }

  fetchCard(id) {
    if (!this.cards.has(id)) {
      this.cards.set(id, get("item", new URLSearchParams({ id })).catch(({ message }) => ({ error: message })));
    }
    return this.cards.get(id);
  }

  /** Unfolds the item with this id, or failing that the one that took its place. */
  async unfold(id, isMoved = true) {
    if (isMoved && view.said?.isFault) view.said = null;
    if (!this.shown.length) view.kind = null;
    const { shown } = this;
    const found = shown.findIndex((item) => item.id === id);
    view.index = found >= 0 ? found : Math.max(0, Math.min(view.index, shown.length - 1));
    view.limit = Math.max(view.limit, view.index + 2);
    view.chosen = new Set(shown.map((item) => item.id).filter((one) => view.chosen.has(one)));
    const [item, next] = shown.slice(view.index);
    const card = item && (await this.fetchCard(this.asked(item.id)));
    if (!this.root.isConnected) return;
    view.current = item?.id ?? null;
    this.cardKeys = {};
    this.card = item && el("div", { class: "review-card" }, cardView(item, card, this, this.cardKeys));
    this.draw(isMoved);
    if (next) this.fetchCard(this.asked(next.id));
  }

  draw(isMoved = false) {
    const hadFocus = this.part("list").contains(document.activeElement);
    const parts = { head: headView, kinds: kindsView, list: listView, extras: extrasView, bar: barView };
    for (const [name, draw] of Object.entries(parts)) fill(this.part(name), draw(this));
    this.showCount(this.queue.items.length);
    const current = this.root.querySelector(".current");
    if (isMoved || hadFocus) current?.querySelector(".review-top").focus({ preventScroll: true });
    // Of an item that is taller than the screen, the top is shown.
    if (isMoved) current?.scrollIntoView({ block: current.offsetHeight > 0.8 * innerHeight ? "start" : "nearest" });
  }

  async load() {
    this.cards.clear();
    this.queue = await get("queue");
    await this.unfold(view.current, false);
    if (this.queue.running?.state === "loading") this.followAudit();
  }

  /** After the user was in another window, where they may have edited the ledger. */
  async refresh() {
    const asked = view.current && this.asked(view.current);
    const before = JSON.stringify([{ ...this.queue, done: null }, asked && (await this.cards.get(asked))]);
    this.cards.clear();
    this.queue = await get("queue");
    const card = asked && (await this.fetchCard(asked));
    if (JSON.stringify([this.queue, card]) !== before) await this.unfold(view.current, false);
  }

  goTo(id) {
    return this.inTurn(() => this.unfold(id));
  }

  move(by) {
    const item = this.shown[view.index + by];
    return item && this.unfold(item.id);
  }

  showMore() {
    view.limit += ROWS_AT_ONCE;
    this.draw();
  }

  filter(pick) {
    return this.inTurn(() => {
      Object.assign(view, { kind: typeof pick === "function" ? pick() : pick, index: 0 });
      return this.unfold(null);
    });
  }

  nextKind(by) {
    const kinds = [null, ...kindsOf(this.queue.items).map(([kind]) => kind)];
    return this.filter(() => kinds.at((kinds.indexOf(view.kind) + by) % kinds.length));
  }

  /** With `isRange`, everything from the item that was selected before it. */
  choose(id, isRange = false) {
    const ids = this.shown.map((item) => item.id);
    const [first, last] = [ids.indexOf([...view.chosen].at(-1)), ids.indexOf(id)].sort((a, b) => a - b);
    if (isRange && first >= 0) for (const one of ids.slice(first, last + 1)) view.chosen.add(one);
    else if (!view.chosen.delete(id)) view.chosen.add(id);
    view.said = null;
    this.draw();
  }

  chooseAll() {
    view.chosen = new Set(view.chosen.size < this.shown.length ? this.shown.map(({ id }) => id) : []);
    view.said = null;
    this.draw();
  }

  chooseNone() {
    view.chosen.clear();
    this.draw();
  }

  /** Posts a decision. `body` may be a function, which is called when its turn comes. */
  act(endpoint, body) {
    return this.inTurn(async () => {
      const sent = typeof body === "function" ? body() : body;
      if (sent.ids?.length === 0) return;
      this.queue = await post(endpoint, sent);
      if (endpoint !== "dismiss" && endpoint !== "snooze") this.cards.clear();
      const { label, items } = this.queue.done;
      for (const id of items) this.options.delete(id);
      if (endpoint === "fix" && items.some((id) => view.chosen.has(id))) view.chosen.clear();
      this.say(`${label}.`);
      const back = endpoint === "undo" && this.queue.items.find(({ id }) => items.includes(id));
      if (back && back.kind !== view.kind) view.kind = null;
      await this.unfold(back ? back.id : view.current, Boolean(back || items.includes(view.current)));
    });
  }

  /** `ids` may be a function too. */
  dismiss(ids) {
    return this.act("dismiss", () => ({ ids: ids.call?.() ?? ids }));
  }

  snooze(ids, days) {
    return this.act("snooze", () => ({ ids: ids.call?.() ?? ids, days }));
  }

  fix(ids, seen) {
    this.say("Checking the ledger with this change…");
    fill(this.part("bar"), barView(this));
    return this.act("fix", { ids: ids.map((id) => this.asked(id)), seen });
  }

  /** Shows a duplicate with the fix that deletes its other copy, or with its own again. */
  swap(id) {
    if (!this.options.delete(id)) this.options.set(id, ":other");
    return this.goTo(id);
  }

  /** Shows an import's doubtful row with the fix that books it to this account. */
  bookTo(id, account) {
    return this.inTurn(async () => {
      const card = await get("item", new URLSearchParams({ id: `${id}:to:${account}` }));
      this.options.set(id, `:to:${account}`);
      this.cards.set(this.asked(id), card);
      await this.unfold(id);
    });
  }

  settle(id, { key, accounts, first, last }) {
    return this.act("settle", { ids: [id], key, accounts, first, last });
  }

  undo() {
    return this.act("undo", () => {
      if (!this.queue.undo) throw new Error("There is nothing to undo.");
      return { step: this.queue.undo.id };
    });
  }

  previewChosen() {
    return this.inTurn(async () => {
      if (!this.chosenFixes.length) throw new Error("None of the selected items has a fix.");
      const batch = await post("preview", { ids: [...view.chosen].map((id) => this.asked(id)) });
      showBatch(this.part("dialog"), batch, () => this.fix(batch.ids, batch.seen));
    });
  }

  runAudit() {
    return this.inTurn(async () => {
      this.queue.running = (await post("run")).running;
      this.followAudit();
    });
  }

  async followAudit() {
    if (this.isFollowing) return;
    this.isFollowing = true;
    while (this.root.isConnected && this.queue.running?.state === "loading") {
      fill(this.part("head"), headView(this));
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      const failed = ({ message }) => ({ running: { state: "failed", message } });
      const { running } = await get("progress").catch(failed);
      this.queue.running = running;
    }
    this.isFollowing = false;
    if (this.queue.running) return fill(this.part("head"), headView(this));
    await this.inTurn(async () => {
      await this.load();
      const count = this.queue.audit?.new;
      this.say(`The audit found ${count ? `${count} new finding${count > 1 ? "s" : ""}` : "nothing new"}.`);
      this.draw();
    });
  }
}

export function show(root, showCount) {
  if (root.dataset.shown) return;
  root.dataset.shown = "true";
  leave.abort();
  leave = new AbortController();
  view.said = null;
  const page = new Page(root, showCount);
  listen(page, leave.signal);
  const onfocus = () => root.isConnected && page.queue && page.inTurn(() => page.refresh());
  addEventListener("focus", onfocus, { signal: leave.signal });
  const { signal } = leave;
  page.inTurn(() => page.load()).then(() => page.queue && showStatement(page, signal));
}
