// The band that keeps the open record's name, birth date and id in view.
import { lacking, session } from "../session.js";
import { dialogForm } from "../ui/dialog.js";
import { el } from "../ui/dom.js";
import { actions, attempt, button, field, required, unless } from "../ui/forms.js";
import { labelled, moment, word } from "../ui/language.js";
import { closeRecord, current, refreshRecord } from "./current.js";
import { identity } from "./identity.js";

export function banner() {
  if (!current) return null;
  const { subject, reason, restricted, legal_holds, emergency_until, isNew } = current;
  const states = el(
    "div.states",
    {},
    isNew && word("banner.new", "span.badge"),
    emergency_until && el("span.badge.bad", {}, word("banner.emergency"), " ", moment(emergency_until)),
    restricted && word("banner.restricted", "span.badge.bad"),
    legal_holds > 0 && word("banner.hold", "span.badge.warn"),
    reason && word("banner.real", "span.badge.warn"),
  );
  const values = reason
    ? button("reveal.stop", () => attempt(element, () => refreshRecord(null)))
    : button("reveal.title", reveal);
  const barrier = lacking("reidentify") ?? (session.reversible ? null : word("lacks.mapping"));
  const tools = actions(!isNew && unless(barrier, actions(values)), button("banner.change", closeRecord));
  const element = labelled("banner.label", el("section.banner", {}, identity(subject), states, tools));
  return element;
}

function reveal() {
  const reason = required();
  const work = () => refreshRecord(reason.value.trim());
  dialogForm(
    "reveal.title",
    { action: "reveal.confirm", work },
    identity(current.subject),
    word("reveal.text", "p"),
    field("reason", reason, "reason.hint"),
  );
}
