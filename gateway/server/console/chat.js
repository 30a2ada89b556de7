import { api } from "./api.js";
import { el, fill, withAliases } from "./dom.js";
import { word } from "./language.js";
import { button, card, checkbox, field, form, submit } from "./parts.js";

const MOST_TURNS = 40;
const TRANSLATED = ["other_subject_named", "other_person_named", "undated_documents", "held_documents", "period_withheld"];

export function chatScreen(session) {
  const subject = el("input");
  const question = el("input", { required: true });
  const reason = el("input");
  const reasonField = field("chat.reason", reason);
  const [reidentify, reidentifyLabel] = checkbox("chat.reidentify", {
    change: () => {
      reason.required = reidentify.checked;
      reasonField.hidden = !reason.required;
    },
  });
  reasonField.hidden = true;
  const turns = el("div.turns", { role: "log" }, word("chat.empty", "p.empty"));
  const received = el("div.received", {}, word("chat.nothing", "p.empty"));
  let thread = { subject: null, history: [] };

  const ask = async () => {
    const body = { question: question.value, subject: subject.value.trim() || null };
    // Another record starts another conversation. With none given, the server follows the names.
    if (body.subject !== thread.subject) thread = { subject: body.subject, history: [] };
    body.history = thread.history.slice(-MOST_TURNS);
    if (reidentify.checked) Object.assign(body, { reidentify: true, reason: reason.value });
    const answer = await api("ask", body);
    thread.history.push({ role: "user", content: body.question });
    if (answer.generated) thread.history.push({ role: "assistant", content: answer.text });
    const inspect = () => fill(received, prompt(answer));
    turns.querySelector(".empty")?.remove();
    turns.append(turn(body, answer, inspect));
    turns.lastChild.scrollIntoView({ block: "nearest" });
    inspect();
    question.value = "";
  };
  const entry = form(
    ask,
    field("chat.subject", subject, "chat.subject.hint"),
    el("div.inline", {}, field("chat.question", question), submit("chat.ask")),
    session.reversible && session.permissions.includes("reidentify") && [reidentifyLabel, reasonField],
  );
  return el(
    "div.stack",
    {},
    !session.llm && word("chat.nollm", "p.notice"),
    el("div.columns.top", {}, card("chat.conversation", turns, entry), card("chat.received", received)),
  );
}

function turn(asked, answer, inspect) {
  const sources = answer.sources.map(({ text, metadata }, place) => {
    const cited = answer.citations[place] ?? {};
    const label = [cited.file ?? metadata.source, cited.page && `p. ${cited.page}`, cited.date ?? cited.header].filter(Boolean);
    return el("li", {}, label.length > 0 && el("b", {}, label.join(" · ")), el("div.text", {}, withAliases(text)));
  });
  const warnings = answer.warnings.map(({ code, message }) =>
    TRANSLATED.includes(code) ? word(`chat.${code}`, "p.notice.bad") : el("p.notice", {}, message),
  );
  // Without a model, the text opens with a notice in English, which the console says in its own words.
  const text = answer.text.slice(answer.notice.length).trimStart();
  return el(
    "article",
    {},
    el("p.question", {}, answer.subject && el("small", {}, word("subject"), " ", answer.subject), asked.question),
    el(
      "div.answer",
      {},
      !answer.generated && word(sources.length ? "chat.passages" : "chat.nopassage", "small"),
      asked.reidentify && word("chat.reidentified", "span.badge.warn"),
      warnings,
      el("div.text", {}, withAliases(text)),
      !answer.complete && word("chat.cut", "p.notice.bad"),
      sources.length > 0 && el("details", {}, el("summary", {}, word("chat.sources"), ` (${sources.length})`), el("ol", {}, sources)),
      answer.generated && button("chat.inspect", inspect, "quiet"),
    ),
  );
}

function prompt(answer) {
  if (!answer.generated) return word("chat.notasked", "p.empty");
  return answer.prompt.map(({ role, content }) => [word(`role.${role}`, "h3"), el("div.text", {}, withAliases(content))]);
}
