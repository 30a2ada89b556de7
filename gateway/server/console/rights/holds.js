// Legal holds, which forbid erasure: those of one subject, or all of them.
import { api } from "../api.js";
import { openRecord, refreshRecord } from "../patient/current.js";
import { identity } from "../patient/identity.js";
import { lacking } from "../session.js";
import { dialogForm } from "../ui/dialog.js";
import { el, fill, joined } from "../ui/dom.js";
import { actions, attempt, button, field, required, unless } from "../ui/forms.js";
import { moment, word } from "../ui/language.js";
import { card } from "../ui/parts.js";

export function holdsCard(subject) {
  const list = el("div");
  async function refresh() {
    const { holds } = await api("holds/search", { subject: subject?.id });
    fill(list, holds.length ? el("ul.rows", {}, holds.map(entry)) : word("holds.none", "small"));
  }
  function entry(hold) {
    const tool = subject
      ? button("holds.release", () => change("holds.release", "holds/release", { id: hold.id }), "quiet")
      : button("holds.open", () => attempt(element, () => openRecord({ id: hold.subject })), "quiet", { id: hold.subject });
    return el("li", {}, el("div", {}, el("b", {}, hold.reason), el("small.line", {}, joined([moment(hold.time), hold.operator]))), tool);
  }
  async function change(key, path, fields = {}) {
    const reason = required();
    const work = () => api(path, { subject: subject.id, reason: reason.value, ...fields });
    if (!(await dialogForm(key, { action: key, work }, identity(subject), field("reason", reason, "reason.hint")))) return;
    await attempt(element, () => Promise.all([refresh(), refreshRecord()]));
    place.focus();
  }
  const place = button("holds.place", () => change("holds.place", "holds"));
  const element = card("holds.title", word("holds.text", "p.lead"), list, subject && unless(lacking("erase"), actions(place)));
  if (!lacking("erase")) attempt(element, refresh);
  return element;
}
