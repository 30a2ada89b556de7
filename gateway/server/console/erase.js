import { api } from "./api.js";
import { el, fill } from "./dom.js";
import { moment, word, wordOr } from "./language.js";
import { attempt, button, card, checkbox, field, form, show, submit, table } from "./parts.js";
import { receiptCard } from "./receipt.js";

export function eraseScreen(session) {
  const query = el("input", { required: true });
  const results = el("div", { "aria-live": "polite" });
  const next = el("div");

  const find = async () => {
    fill(next);
    const { subjects } = await api("subjects/find", { query: query.value });
    const rows = subjects.map((subject) => [
      el("b", {}, nameOf(subject)),
      subject.birth_date ? moment(subject.birth_date) : "—",
      el("code", {}, subject.id),
      button("erase.preview", () => preview(subject)),
    ]);
    const heads = ["erase.name", "erase.born", "erase.id", "audit.action"];
    fill(results, rows.length ? table(heads, rows) : word("erase.nobody", "p.empty"));
  };
  const preview = (subject) =>
    attempt(finder, async () => {
      show(next, confirmation(subject, await api("erasures/preview", { subject: subject.id }), erased));
    });
  function erased(outcome) {
    session.forgetAnswers();
    query.value = "";
    fill(results);
    show(next, receiptCard(outcome));
  }

  const entry = form(find, el("div.inline", {}, field("erase.query", query), submit("erase.find")));
  const finder = card("erase.step.find", entry, results);
  return el("div.stack", {}, finder, next);
}

function nameOf(subject) {
  return [subject.given_name, subject.family_name].filter(Boolean).join(" ") || "—";
}

function confirmation(subject, plan, erased) {
  const reason = el("input", { required: true });
  const typed = el("input", { required: true });
  const [mentions, mentionsLabel] = checkbox("erase.mentions");
  const erase = async () => {
    if (typed.value.trim() !== subject.id) throw { code: "mismatch" };
    erased(await api("erasures", { subject: subject.id, reason: reason.value, mentions: mentions.checked }));
  };
  const counts = Object.entries({ ...plan.destroyed, mentioned: plan.mentions.records ?? 0 });
  const figures = counts.map(([code, count]) => el("div", {}, el("dt", {}, wordOr(`count.${code}`, code)), el("dd", {}, count)));
  const who = el("p", {}, el("b", {}, nameOf(subject)), " · ", el("code", {}, subject.id));
  const entry = form(
    erase,
    word("erase.warning", "p.notice.bad"),
    field("erase.reason", reason, "erase.reason.hint"),
    plan.mentions.records > 0 && mentionsLabel,
    field("erase.retype", typed),
    el("div.actions", {}, submit("erase.confirm", "danger")),
  );
  return el("div.columns", {}, card("erase.step.check", who, el("dl.figures", {}, figures)), card("erase.step.confirm", entry));
}
