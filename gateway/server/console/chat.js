import { api } from "./api.js";
import { el, fill, withAliases } from "./dom.js";
import { word } from "./language.js";
import { button, card, checkbox, field, form, submit } from "./parts.js";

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

  const ask = async () => {
    const body = { question: question.value, subject: subject.value.trim() || null };
    if (reidentify.checked) Object.assign(body, { reidentify: true, reason: reason.value });
    const answer = await api("ask", body);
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
  const sources = answer.sources.map(({ text, metadata }) =>
    el("li", {}, metadata.source && el("b", {}, String(metadata.source)), el("div.text", {}, withAliases(text))),
  );
  // Without a model, the text opens with a notice in English, which the console says in its own words.
  const text = answer.text.slice(answer.notice.length).trimStart();
  return el(
    "article",
    {},
    el("p.question", {}, asked.subject && el("small", {}, word("subject"), " ", asked.subject), asked.question),
    el(
      "div.answer",
      {},
      !answer.generated && word(sources.length ? "chat.passages" : "chat.nopassage", "small"),
      asked.reidentify && word("chat.reidentified", "span.badge.warn"),
      el("div.text", {}, withAliases(text)),
      sources.length > 0 && el("details", {}, el("summary", {}, word("chat.sources"), ` (${sources.length})`), el("ol", {}, sources)),
      answer.generated && button("chat.inspect", inspect, "quiet"),
    ),
  );
}

function prompt(answer) {
  if (!answer.generated) return word("chat.notasked", "p.empty");
  return answer.prompt.map(({ role, content }) => [word(`role.${role}`, "h3"), el("div.text", {}, withAliases(content))]);
}
