// The page's course: wait until ready, ask what the URL says, show it. Fava calls show() afresh
// after every navigation.

import { current, go, packed, urlFor, urlWith } from "./address.js";
import { answerView, verdict } from "./answer.js";
import { get, post, setLlmShown } from "./api.js";
import { completeNames } from "./completion.js";
import { announce, box, button, el, fill } from "./dom.js";
import { drafted, draftOffer } from "./draft.js";
import { glance } from "./glance.js";
import { libraryView, welcome } from "./library.js";
import { readByLlm } from "./llm.js";
import { settled, watchIndex } from "./loading.js";
import { partButton } from "./outline.js";
import { written } from "./prose.js";
import { textForm } from "./query-text.js";
import { reportView } from "./report.js";

/** What the user did to get to the next page: a question is recorded only when it was asked. */
let arrival = null;
/** Kept so that a reload loses no typing, and the lists do not blink. */
let draft = "";
let lastStatus = null;

class Page {
  constructor(root) {
    this.root = root;
    this.asked = current();
    this.arrival = arrival?.search === location.search ? arrival : {};
    arrival = null;
    this.status = lastStatus;
    this.input = this.part("question");
    this.result = this.part("result");
  }

  part(name) {
    return this.root.querySelector(`#ask-${name}`);
  }

  get canWrite() {
    return this.status?.read_only === false;
  }

  leave(url, how = {}) {
    arrival = { search: url.search, ...how };
    go(url);
  }

  /** A link that asks a question afresh. */
  questionLink({ question, label, query }) {
    const url = urlFor({ q: question, query });
    const onclick = () => (arrival = { search: url.search, asked: true });
    return el("a", { href: url, dir: "auto", onclick }, label);
  }

  say(problem) {
    this.part("hint").textContent = problem;
  }

  /** A change to the store. Its failure is said, and leaves the answer standing. */
  async write(endpoint, body, search) {
    try {
      const data = await post(endpoint, body, search);
      if (data.library) this.status.library = data.library;
      this.showLibrary();
      this.root.dispatchEvent(new Event("librarychange"));
      return data;
    } catch (error) {
      this.say(error.message);
      return null;
    }
  }

  /** Shows the question under a correction, and has its topic remembered if `teach`. */
  async correct(correction, teach, part = null) {
    const url = urlFor({ ...this.asked, ...correction });
    const how = { corrected: true, part, before: this.asked };
    if (teach && this.canWrite) {
      await post("teach", {}, url.search).then(
        ({ learnt }) => (how.learnt = learnt),
        (error) => (how.problem = `Not remembered. ${error.message}`),
      );
    }
    this.leave(url, how);
  }

  submit() {
    const question = this.input.value.trim();
    const { question: longest, history: kept } = this.status?.limits ?? {};
    const length = [...question].length;
    if (!question) return this.say("Type a question first, such as “what did I spend last month?”.");
    if (length > longest) {
      return this.say(`The question has ${length.toLocaleString("en")} characters. The limit is ${longest}.`);
    }
    const { q, after, afterAs } = this.asked;
    const isNext = q !== null && !this.isDraft && (q !== question || !this.standsAlone);
    const earlier = (before, last) => (isNext ? [...before, last] : before).slice(-kept);
    draft = "";
    const next = { q: question, after: earlier(after, q), afterAs: earlier(afterAs, packed(this.asked)) };
    this.leave(urlFor(next), { asked: true });
  }

  wire() {
    const { input } = this;
    input.value = draft;
    input.addEventListener("input", () => {
      draft = input.value;
      this.say("");
    });
    completeNames(input, this.part("names"));
    this.part("form").addEventListener("submit", () => this.submit());
    if (this.asked.q !== null) {
      input.placeholder = "Follow up, or ask anew";
      Object.assign(this.part("afresh"), { href: urlFor(), hidden: false });
    }
    const select = this.part("conversion");
    const conversion = new URLSearchParams(location.search).get("conversion") ?? "";
    if (![...select.options].some((option) => option.value === conversion)) {
      select.add(new Option(`Converted to ${conversion}`, conversion));
    }
    select.value = conversion;
    select.addEventListener("change", () => {
      this.leave(urlWith("conversion", select.value), { converted: true });
    });
    this.say(this.arrival.problem ?? "");
    // On a phone the window scrolls, and Fava only rewinds the article.
    if (this.arrival.asked) scrollTo(0, 0);
    // On a phone, focus would bring up a keyboard over the answer.
    const isTyping = document.activeElement?.matches("input");
    const wantsInput = this.arrival.asked || !this.asked.q;
    if (this.arrival.converted) select.focus();
    else if (wantsInput && !isTyping && matchMedia("(pointer: fine)").matches) input.focus();
  }

  showLibrary() {
    if (this.status) fill(this.part("library"), libraryView(this));
  }

  fail(message, ...actions) {
    fill(this.result, box("fault", el("p", {}, message), actions));
    announce(message);
  }

  retryButton() {
    return button("Try again", () => this.load(true), { class: null });
  }

  /** Only the verdict is drawn anew, so that nothing below it loses its state. */
  async withProse(early) {
    const writing = this.part("writing");
    const failed = (error) => ({ ...early, is_writing: false, notes: [...early.notes, error.message] });
    const reply = await written(writing, location.search).catch((error) => {
      if (error.kind === "not-ready") throw error;
      return failed(error);
    });
    if (!reply) return early;
    // The ledger may have changed in between.
    if (reply.version === early.version) writing.closest(".ask-box").replaceWith(verdict(reply, this));
    else fill(this.result, answerView({ ...reply, llm: null }, this), draftOffer(this));
    announce(reply.prose.map(({ text }) => text).join(" ") || reply.text);
    return reply;
  }

  showAnswer(reply) {
    setLlmShown(reply.read_by === "llm");
    this.standsAlone = reply.stands_alone;
    fill(this.result, answerView(reply, this), !reply.report && draftOffer(this));
    announce(`${reply.status === "flagged" ? "Not sure. " : ""}${reply.text}`);
  }

  async withLlm(own) {
    // The parser's answer is there to be read meanwhile.
    this.result.ariaBusy = "false";
    const reply = await readByLlm(this.part("llm"), own.llm);
    if (reply) this.showAnswer(reply);
    return reply ?? own;
  }

  async answer() {
    const waiting = setTimeout(() => fill(this.result, el("p", { class: "ask-quiet" }, "Working it out…")), 400);
    const withReport = async (own) => (own.report ? { ...own, shown: await reportView(own.report.request) } : own);
    let reply = await get("ask", location.search).then(withReport).finally(() => clearTimeout(waiting));
    if (!this.root.isConnected) return;
    this.showAnswer(reply);
    if (this.arrival.corrected) (partButton(this.result, this.arrival.part) ?? this.result.querySelector("h2")).focus();
    if (reply.llm) reply = await this.withLlm(reply);
    if (!this.root.isConnected) return;
    if (reply.is_writing) reply = await this.withProse(reply);
    if (!this.arrival.asked || !this.canWrite || !(reply.reading || reply.report)) return;
    if (reply.stands_alone) await this.write("remember", { question: this.asked.q });
    // The queue holds no corrections, so it could not ask such a follow-up again.
    if (reply.report || (!reply.stands_alone && this.asked.afterAs.some(Boolean))) return;
    if (reply.status === "flagged" && !this.asked.query) await this.write("flag", {}, urlFor(this.asked).search);
  }

  /** Each is tried before it is offered, which an answer should not wait for. */
  async offerStarters() {
    const { starters } = await get("status").catch(() => ({}));
    if (!starters?.length || !this.root.isConnected) return;
    this.status.starters = starters;
    this.showLibrary();
  }

  /** On large books the lines take a moment, which the starters do not wait for. */
  async open() {
    const place = el("div", { hidden: true });
    fill(this.result, welcome(this, place));
    place.replaceWith((await glance()) || "");
  }

  async load(retry = false) {
    this.result.ariaBusy = "true";
    setLlmShown(false);
    try {
      const status = await settled(this.result, retry, this.asked.q ? "starters=no" : "");
      if (!status) return;
      if (status.state === "failed") return this.fail(status.message, this.retryButton());
      this.status = lastStatus = status;
      this.showLibrary();
      watchIndex(this.part("index"), status.indexing);
      if (this.asked.q === null) await this.open();
      else if (!(await drafted(this))) await this.answer();
      if (!status.starters.length) this.offerStarters();
    } catch (error) {
      if (error.kind === "not-ready") return await this.load();
      const { q, after, afterAs, query } = this.asked;
      const plain = el("a", { href: urlFor({ q, after }) }, "Ask without the correction");
      const isCorrected = packed(this.asked) || afterAs.some(Boolean);
      const isMistake = error.kind === "invalid" || error.kind === "query";
      if (error.kind === "query" && query) {
        const form = textForm({ text: error.text }, this, { mistake: error });
        fill(this.result, el("h2", {}, "This query has a mistake"), form, q && plain);
      } else this.fail(error.message, isMistake ? isCorrected && plain : this.retryButton());
    } finally {
      this.result.ariaBusy = "false";
    }
  }
}

export function show(root) {
  if (root.dataset.shown) return;
  root.dataset.shown = "true";
  const page = new Page(root);
  page.wire();
  page.showLibrary();
  page.load();
}
