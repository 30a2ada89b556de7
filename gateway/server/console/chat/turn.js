// One question, its answer, the passages that it cites, and what the model received.
import { current } from "../patient/current.js";
import { readDocuments } from "../record/reader.js";
import { el, fill, joined } from "../ui/dom.js";
import { actions, alertFor, attempt, button } from "../ui/forms.js";
import { cause, coded, counted, moment, word } from "../ui/language.js";
import { withAliases } from "../ui/marks.js";
import { prose } from "./markdown.js";

const CITED = /(\[\d{1,3}(?:\s*[,;]\s*\d{1,3})*\])/;

export function newTurn(question, askAgain) {
  const isReal = Boolean(current?.reason);
  const [head, notices, foot] = [el("div.states"), el("div.stack.tight"), el("div.stack.tight")];
  const waiting = word("chat.waiting", "p.waiting");
  const answer = prose(withCitations);
  const body = el("div.answer", {}, head, waiting, answer.element, notices, foot);
  const concealed = word("chat.concealed", "p.notice", { hidden: true });
  const element = el("article", { "aria-busy": "true" }, el("p.question", {}, question), body, concealed);
  let read = null;
  let text = "";

  function hear(event) {
    if (!read) begin(event);
    else warn(event.warnings);
    const { content, refusal } = event.choices?.[0]?.delta ?? {};
    const start = Math.max(text.length, read.notice?.length ?? 0); // The notice is in English: `begin` words it.
    text += content || refusal || "";
    if (text.length > start) {
      waiting.remove();
      answer.add(text.slice(start));
    }
    if (event.complete === false) notices.append(word("chat.cut", "p.notice.bad"));
  }

  function begin(event) {
    read = { citations: [], sources: [], prompt: [], ...event };
    fill(
      head,
      !current && read.subject && word("chat.record", "span.badge", { values: { id: read.subject } }),
      isReal && read.generated && word("banner.real", "span.badge.warn"),
      read.generated === false && word(read.sources.length ? "chat.passages" : "chat.nopassage", "small"),
    );
    warn(read.warnings);
  }

  function warn(warnings = []) {
    notices.append(...warnings.map(({ code }) => cause(code, "p.notice.warn")));
  }

  async function finish() {
    await answer.finish();
    conclude(read.citations.length > 0 && sources());
  }

  function fail(error) {
    if (!read) begin(error.reply ?? {});
    const isStopped = error.cause === "stopped";
    // What came before a block or a failure is no answer.
    if (isStopped) answer.finish();
    else answer.element.remove();
    notices.append(isStopped ? word("chat.stopped", "p.notice.warn") : alertFor(error));
    const isUnknown = ["stopped", "network"].includes(error.cause) && !read.prompt.length;
    conclude(actions(button("chat.again", askAgain, "quiet")), isUnknown);
  }

  function conclude(more, isUnknown = false) {
    waiting.remove();
    const messages = read.prompt.map(({ role, content }) => [coded("role", role, "h3"), el("div.text", {}, withAliases(content))]);
    const nothing = word(isUnknown ? "chat.unknown" : "chat.notasked", "p");
    fill(foot, more, el("details.received", {}, word("chat.received", "summary"), messages.length ? messages : nothing));
    element.ariaBusy = "false";
  }

  function withCitations(stretch) {
    const link = (number) => {
      const cited = read.citations[number - 1];
      if (!cited) return number;
      const name = word("chat.source", "span.unseen");
      return el("button.cite", { type: "button", click: ({ target }) => open(cited, claimBefore(target)) }, name, " ", number);
    };
    const links = (part) => part.split(/(\d+)/).map((piece, place) => (place % 2 ? link(piece) : piece));
    return stretch.split(CITED).map((part, place) => (place % 2 ? el("span.cites", {}, links(part)) : withAliases(part)));
  }

  function sources() {
    const item = (cited) => el("li", {}, el("button.quiet", { type: "button", click: () => open(cited, text) }, title(cited)));
    return el("details", {}, counted("chat.sources", read.citations.length, "summary"), el("ol", {}, read.citations.map(item)));
  }

  function title({ number, file, page, date, header }) {
    const name = file ?? read.sources[number - 1].metadata.source;
    const parts = [name && String(name).split("/").at(-1), page && counted("page", page), date ? moment(date) : header && withAliases(header)];
    return parts.some(Boolean) ? joined(parts) : word("record.untitled");
  }

  function open(cited, claim) {
    const parts = [{ id: cited.document, spans: cited.spans }];
    return attempt(body, () => readDocuments(current?.subject ?? { id: read.subject }, parts, title(cited), claim));
  }

  /** Shows an answer that has real values only while the record shows them. */
  function follow() {
    body.hidden = isReal && !current.reason;
    concealed.hidden = !body.hidden;
  }

  return { element, hear, finish, fail, follow, said: () => (read.generated ? [{ role: "assistant", content: text }] : []) };
}

/** Gives the sentence that a citation ends, or else its whole paragraph. */
function claimBefore(citation) {
  const block = citation.closest("p, li, tr, h3, pre");
  const before = new Range();
  before.setStart(block, 0);
  before.setEndBefore(citation.closest(".cites"));
  return before.toString().trim().split(/(?<=[.!?])\s+/).at(-1) || block.textContent;
}
