// The Review page's part for reconciling: a dropped statement, or a balance, and what comes of it.

import { get, post } from "./api.js";
import { announce, el, fill, keyed } from "./dom.js";
import { diffView } from "./review-diff.js";
import { startView } from "./statement-start.js";
import { resultView } from "./statement-view.js";

/** The endpoints after which the books may be other than they were compared. */
const CHANGING = new Set(["fix", "undo", "add_draft", "statement_apply"]);

/** Outlives the page, which Fava draws anew when a file changes. */
const view = { file: null, given: {}, isOpen: false, ticked: new Map(), edited: new Map(), unfolded: {} };

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.indexOf("base64,") + 7 || Infinity));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

class Reconciling {
  constructor(page) {
    Object.assign(this, { page, view, root: page.part("statement"), books: null, result: null, drafts: null, fault: null, turn: 0 });
  }

  get asked() {
    return { file: view.file, given: view.given };
  }

  draw(isBusy = false) {
    this.root.ariaBusy = String(isBusy);
    fill(this.root, view.isOpen ? resultView(this) : startView(this));
  }

  async loadBooks() {
    this.books = await get("unreconciled").catch(({ message }) => ({ fault: message, accounts: [], unreconciled: [] }));
  }

  async compare() {
    const turn = (this.turn += 1);
    const stale = () => turn !== this.turn;
    this.draw(true);
    try {
      const [result] = await Promise.all([post("statement", this.asked), this.books ?? this.loadBooks()]);
      if (stale()) return;
      Object.assign(this, { result, drafts: null, fault: null });
      announce(result.question?.text ?? result.verdict);
      if (result.missing?.length) {
        view.given.account = result.account;
        this.draw(true);
        const drafts = await post("statement_drafts", this.asked).catch(({ message }) => ({ fault: message }));
        if (stale()) return;
        this.drafts = drafts;
      }
    } catch ({ message }) {
      if (stale()) return;
      Object.assign(this, { result: null, fault: message });
      announce(message);
    }
    this.draw();
  }

  /** With a file, or with an account and its balance in `given`. */
  async open(file, given = {}) {
    Object.assign(view, { file: null, given, isOpen: true, ticked: new Map(), edited: new Map() });
    Object.assign(this, { result: null, fault: null, turn: this.turn + 1 });
    this.draw(true);
    try {
      if (!this.books) await this.loadBooks();
      const { megabytes } = this.books;
      if (file?.size > megabytes * 1e6) throw new Error(`${file.name} is larger than ${megabytes} MB. Download a shorter period.`);
      view.file = file && { name: file.name, content: await base64(file) };
    } catch ({ message }) {
      this.fault = message;
      return this.draw();
    }
    return this.compare();
  }

  close() {
    Object.assign(view, { file: null, isOpen: false });
    this.turn += 1;
    this.draw();
    if (view.unfolded.accounts) this.showAccounts();
  }

  async showAccounts() {
    await this.loadBooks();
    if (!view.isOpen) this.draw();
  }

  answer(answers) {
    Object.assign(view.given, answers);
    return this.compare();
  }

  /** What is doubtful, and what deletes or moves an entry, waits for its tick. */
  isTicked({ id, kind }) {
    const isSure = kind ? kind === "other-amount" : this.drafts?.[id]?.is_sure;
    return view.ticked.get(id) ?? Boolean(isSure && this.result.is_trusted);
  }

  entry(id) {
    return view.edited.get(id) ?? this.drafts?.[id]?.entry ?? "";
  }

  get chosen() {
    const rows = this.result.missing.filter((row) => this.isTicked(row) && this.entry(row.id).trim());
    const fixes = this.result.fixes.filter((one) => one.fix && this.isTicked(one));
    return {
      entries: Object.fromEntries(rows.map(({ id }) => [id, this.entry(id)])),
      fixes: Object.fromEntries(fixes.map(({ id, fix }) => [id, fix])),
    };
  }

  /** Shows the diff, which `label` applies. */
  preview(chosen, label) {
    const { page } = this;
    return page.inTurn(async () => {
      const body = { ...this.asked, ...chosen };
      const { hunks, seen } = await post("statement_preview", body);
      const dialog = page.part("dialog");
      const apply = () => {
        dialog.close();
        page.act("statement_apply", { ...body, seen });
      };
      dialog.keys = { a: apply };
      fill(dialog,
        el("h2", { id: "review-dialog-title" }, "What would change"),
        el("div", { class: "review-many", tabindex: -1, autofocus: true }, diffView(hunks)),
        el("div", { class: "review-actions" }, keyed(label, "a", apply, { class: null }), keyed("Cancel", "Esc", () => dialog.close())));
      dialog.showModal();
    });
  }

  async enqueue() {
    await this.page.act("statement_queue", this.asked);
    if (!this.page.view.said?.isFault) this.close();
  }
}

/** Call it once the page has its queue. A file can be dropped anywhere on the page. */
export function showStatement(page, signal) {
  const own = new Reconciling(page);
  const area = page.root.closest("article") ?? page.root;
  const hasFile = ({ dataTransfer }) => page.root.isConnected && page.canWrite && dataTransfer?.types.includes("Files");
  const on = (target, name, handle) => target.addEventListener(name, handle, { signal });
  on(area, "dragover", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    own.root.classList.add("awaiting");
  });
  on(area, "dragleave", () => own.root.classList.remove("awaiting"));
  on(area, "drop", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    own.root.classList.remove("awaiting");
    own.open(event.dataTransfer.files[0]);
  });
  const update = () => (view.isOpen ? own.compare() : view.unfolded.accounts ? own.showAccounts() : own.draw());
  on(window, "beancount-rag:posted", ({ detail }) => page.root.isConnected && CHANGING.has(detail) && update());
  own.draw();
  update();
}
