// Saying whose a held file is. Between candidates, none is chosen for the reviewer.
import { Failure } from "../api.js";
import { pickPatient } from "../patient/finder.js";
import { identity, identityFields } from "../patient/identity.js";
import { dialogForm } from "../ui/dialog.js";
import { el } from "../ui/dom.js";
import { actions, button, field, newId, required } from "../ui/forms.js";
import { word } from "../ui/language.js";

export function ownerChoice({ subject: holder, candidates }) {
  const name = newId();
  const list = el("div.stack.tight");
  let choice = null;

  function offer(subject, isChosen) {
    const radio = el("input", { type: "radio", name, checked: isChosen, change: () => (choice = subject) });
    const isNew = subject.enrolled === false && word("banner.new", "span.badge");
    list.append(el("label.check.party", {}, radio, identity(subject), isNew));
    if (isChosen) choice = subject;
    return radio;
  }
  async function another() {
    const subject = await pickPatient("finder.title");
    if (subject) offer({ ...subject, enrolled: true }, true).focus();
  }
  async function create() {
    const id = required();
    const { fields, typed } = identityFields();
    fields.querySelector("input").required = true;
    if (!(await dialogForm("new.title", { action: "new.create" }, field("patient.identifier", id), fields))) return;
    offer({ id: id.value.trim(), ...typed(), enrolled: false }, true).focus();
  }
  function chosen() {
    if (!choice && candidates.length) throw new Failure("owner_not_chosen");
    if (!choice || choice.id === holder) return null;
    const { id, given_name, family_name, birth_date, enrolled } = choice;
    return enrolled === false ? { id, given_name, family_name, birth_date } : id;
  }

  if (holder) offer(candidates.find(({ id }) => id === holder) ?? { id: holder }, true);
  for (const each of candidates.filter(({ id }) => id !== holder)) offer(each, false);
  const others = actions(button("review.another", another, "quiet"), button("new.title", create, "quiet"));
  return { element: el("fieldset", {}, word("review.subject", "legend"), list, others), chosen };
}
