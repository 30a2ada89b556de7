// The ways into a record: a search, a new patient, and emergency access.
import { api, Failure } from "../api.js";
import { lacking } from "../session.js";
import { dialogForm } from "../ui/dialog.js";
import { el } from "../ui/dom.js";
import { actions, button, field, required, unless } from "../ui/forms.js";
import { word } from "../ui/language.js";
import { card } from "../ui/parts.js";
import { mayIdentify, openRecord } from "./current.js";
import { finder } from "./finder.js";
import { identityFields } from "./identity.js";

export function openingCard({ mayCreate = false } = {}) {
  const others = el(
    "div.actions.apart",
    {},
    mayCreate && unless(lacking("ingest"), actions(button("new.title", createRecord))),
    unless(lacking("emergency"), actions(button("emergency.title", breakTheGlass, "caution"))),
  );
  return card("finder.title", finder(openRecord), others);
}

function createRecord() {
  const id = required();
  const { fields, typed } = identityFields();
  fields.querySelector("input").required = true;
  const work = async () => {
    const subject = { id: id.value.trim(), ...typed() };
    if (mayIdentify() && (await exists(subject))) throw new Failure("id_taken");
    await openRecord(subject, { isNew: true });
  };
  dialogForm("new.title", { action: "new.create", work }, field("patient.identifier", id, "new.hint"), fields);
}

async function exists({ id }) {
  const { subjects } = await api("subjects/find", { query: id });
  return subjects.some((each) => [each.id, ...each.identifiers].includes(id));
}

function breakTheGlass() {
  const [id, reason] = [required(), required()];
  const work = async () => {
    const { subject, until } = await api("subjects/emergency", { subject: id.value, reason: reason.value });
    await openRecord(subject, { emergency_until: until });
  };
  dialogForm(
    "emergency.title",
    { action: "emergency.open", style: "danger", work },
    word("emergency.text", "p.notice.warn"),
    field("patient.identifier", id),
    field("reason", reason, "reason.hint"),
  );
}
