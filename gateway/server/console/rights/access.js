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
  const outcome = el("div");
  async function save(pressed) {
    const request = { subject: subject.id, reason: reason.value };
    fill(outcome);
    if (pressed === raw) download("acces.json", JSON.stringify(await api("export", request), null, 2), "application/json");
    else download("acces.html", await api("export/page", { ...request, language: language(), show_others: others.checked }), "text/html");
    fill(outcome, done("access.done"));
  }
  const raw = submit("access.raw", "secondary");
  const entry = form(save, field("access.reason", reason, "reason.hint"), othersLabel, actions(submit("access.save"), raw), outcome);
  return card("access.title", word("access.text", "p.lead"), unless(lacking("reidentify"), entry));
}
