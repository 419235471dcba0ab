// One answer, from the conversation above it to the checks below.

import { actions, reportActions } from "./actions.js";
import { earlierTurn, urlFor } from "./address.js";
import { box, el, facts } from "./dom.js";
import { evidence } from "./evidence.js";
import { llmWait } from "./llm.js";
import { proseView } from "./prose.js";
import { choices, correctionNotice, readingView } from "./reading.js";
import { rowsView } from "./rows.js";

function earlier(reply, asked) {
  const turns = reply.earlier.map((label, index) => {
    const href = urlFor(earlierTurn(asked, index));
    return el("li", {}, el("a", { href, dir: "auto" }, label || "A query"));
  });
  return turns.length > 0 && el("ol", { class: "ask-earlier", "aria-label": "Earlier questions" }, turns);
}

function sentence({ text, figure }) {
  const at = figure ? text.indexOf(` ${figure}`) + 1 : 0;
  const parts = at ? [text.slice(0, at), el("strong", {}, figure), text.slice(at + figure.length)] : text;
  return el("p", { class: "ask-sentence" }, parts);
}

export function verdict(reply, page) {
  const items = (texts) => texts.map((text) => el("li", {}, text));
  const doubt = [el("strong", {}, "Not sure. "), "This may not be what you asked, so check how it was read."];
  return box(reply.status,
    reply.status === "flagged" && el("p", {}, doubt),
    reply.steps.length > 0 && el("ol", { class: "ask-steps", "aria-label": "Steps" }, items(reply.steps)),
    reply.prose.length === 0 && sentence(reply),
    proseView(reply),
    reply.notes.length > 0 && el("ul", { class: "ask-quiet ask-notes", "aria-label": "Notes" }, items(reply.notes)),
    choices(reply, page));
}

function checks({ reflection, route, bql, mql, ms }) {
  const support = {
    full: "full: recomputed from the entries, and the whole question was used",
    partial: "partial: the evidence covers only part of the question",
    none: "none: the evidence does not bear this out",
  };
  return el("details", {},
    el("summary", {}, "How this was checked"),
    el("div", {},
      facts([
        ["Searched (Retrieve)", reflection.retrieve ? "yes" : "no, none was needed"],
        ["Relevance (IsRel)", reflection.is_rel?.toFixed(2)],
        ["Support (IsSup)", support[reflection.is_sup]],
        ["Confidence (IsUse)", `${reflection.is_use} of 5`],
        ["Route", route && [route.source, route.via, route.target].filter(Boolean).join(" → ")],
        ["Time", `${ms} ms`],
      ]),
      bql && el("pre", { "aria-label": "BQL" }, bql.text),
      mql && el("pre", { "aria-label": "MongoDB pipeline" }, mql)));
}

/** The question, with the words marked that its query has no place for. */
function marked(question, unused) {
  if (!unused.length) return question;
  const escaped = (words) => words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const [before, after] = ["(?<!\\p{Script=Latin})", "(?!\\p{Script=Latin})"];
  const parts = question.split(new RegExp(`${before}(${unused.map(escaped).join("|")})${after}`, "iu"));
  return parts.map((part, index) => (index % 2 ? el("mark", { title: "Not used in the answer" }, part) : part));
}

/** A report that was asked for in words. It states its own summary, doubts and notes. */
function reportAnswer({ report, shown }, page) {
  const doubt = [el("strong", {}, "Not sure. "), "This may not be what you asked. ", report.doubts.join(" ")];
  return [report.doubts.length > 0 && box("flagged", el("p", {}, doubt)), reportActions(report.request, page), shown];
}

export function answerView(reply, page) {
  const longest = page.status.limits.question;
  const question = reply.question.length > longest ? `${reply.question.slice(0, 80)}…` : reply.question;
  return [
    reply.warnings.map((warning) => box("warning", el("p", {}, warning))),
    earlier(reply, page.asked),
    el("section", { class: "ask-answer", "aria-label": "Answer" },
      el("div", {},
        el("h2", { tabindex: -1 }, el("bdi", {}, marked(question.trim(), reply.unused) || reply.reading?.text || "No question")),
        !reply.report && [verdict(reply, page), llmWait(reply), reply.reading && actions(reply, page)]),
      reply.report ? reportAnswer(reply, page) : reply.reading && [
        correctionNotice(page),
        readingView(reply, page),
        reply.table && rowsView(reply.table),
        reply.entries.length > 0 && evidence(reply),
        checks(reply),
      ]),
  ];
}
