// An access request (art. 15), as a document to hand over.
import { api } from "../api.js";
import { lacking } from "../session.js";
import { el, fill } from "../ui/dom.js";
import { actions, checkbox, field, form, required, submit, unless } from "../ui/forms.js";
import { language, word } from "../ui/language.js";
import { card, done, download } from "../ui/parts.js";

export function accessCard(subject) {
  const reason = required();
  const [others, othersLabel] = checkbox("access.others");
  const own = el("textarea", { rows: 2 });
  const outcome = el("div");
  async function save(pressed) {
    const request = { subject: subject.id, reason: reason.value };
    const layout = { language: language(), show_others: others.checked, own: own.value.split("\n").filter((line) => line.trim()) };
    fill(outcome);
    if (pressed === raw) download("acces.json", JSON.stringify(await api("export", request), null, 2), "application/json");
    else download("acces.html", await api("export/page", { ...request, ...layout }), "text/html");
    fill(outcome, done("access.done"));
  }
  const raw = submit("access.raw", "secondary");
  const fields = [field("access.reason", reason, "reason.hint"), field("access.own", own, "access.own.hint")];
  const entry = form(save, fields, othersLabel, actions(submit("access.save"), raw), outcome);
  return card("access.title", word("access.text", "p.lead"), unless(lacking("reidentify"), entry));
}
