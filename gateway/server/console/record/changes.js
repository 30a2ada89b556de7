// What changes a record: correcting, merging, restricting, care teams, and moving or removing a file.
import { api, Failure } from "../api.js";
import { refreshRecord } from "../patient/current.js";
import { pickPatient } from "../patient/finder.js";
import { identity, identityFields } from "../patient/identity.js";
import { noticesToSave } from "../rights/notices.js";
import { keepReceipt, receiptTools } from "../rights/receipt.js";
import { lacking } from "../session.js";
import { dialogForm } from "../ui/dialog.js";
import { el } from "../ui/dom.js";
import { attempt, button, field, required, unless } from "../ui/forms.js";
import { counted, word } from "../ui/language.js";
import { card, figures } from "../ui/parts.js";

export function managing({ subject, restricted }, report) {
  const { identifiers = [], units = [] } = subject;
  const tool = (key, work) => button(key, () => attempt(element, () => work(subject, report)));
  const tools = el(
    "div.stack.tight",
    {},
    tool("correct.title", correct),
    tool("merge.title", merge),
    tool("units.title", assign),
    restricted ? tool("unrestrict.title", restricting("unrestrict")) : tool("restrict.title", restricting("restrict")),
  );
  const facts = [
    [word("correct.identifiers"), identifiers.map((each) => each.replace("^^^", " · ")).join(", ")],
    [word("units.field"), units.join(", ")],
  ];
  const element = card("record.manage", figures(facts.filter(([, value]) => value)), unless(lacking("erase"), tools));
  return element;
}

export async function moveFile(subject, file, name, report) {
  const to = await pickPatient("move.to", el("p", {}, name));
  if (!to) return;
  if (to.id === subject.id) throw new Failure("same_record");
  const notices = noticesToSave((await api("erasures/preview", { subject: subject.id, document: file })).recipients);
  let moved;
  const work = async (reason) => {
    notices.requireSaved();
    moved = await api("subjects/move", { subject: subject.id, document: file, to: to.id, reason });
  };
  const facts = [el("p", {}, el("b", {}, name)), party("move.from", subject), party("move.into", to), notices.element];
  if (await change("move", work, facts)) report(moved.held ? "move.held" : "move.done");
}

export async function removeFile(subject, file, name, report) {
  const target = { subject: subject.id, document: file };
  const plan = await api("erasures/preview", target);
  const notices = noticesToSave(plan.recipients);
  let erased;
  const work = async (reason) => {
    notices.requireSaved();
    erased = keepReceipt(await api("erasures", { ...target, reason, preview: plan.token }), subject);
  };
  const facts = [identity(subject), el("p", {}, el("b", {}, name), " · ", counted("record.parts", plan.documents.length))];
  if (await change("remove", work, [facts, notices.element], "danger")) report("remove.done", receiptTools(erased));
}

async function correct(subject, report) {
  const { fields, typed } = identityFields(subject, ["family_name", "given_name", "birth_name", "birth_date"]);
  const identifiers = listField("correct.identifiers", subject.identifiers);
  const work = (reason) => {
    const [traits, { add, remove }] = [typed(), identifiers.changes()];
    if (!Object.keys(traits).length && !add.length && !remove.length) throw new Failure("nothing_changed");
    return api("subjects/correct", { subject: subject.id, reason, ...traits, add, remove });
  };
  if (await change("correct", work, [identity(subject), fields, identifiers.element])) report("correct.done");
}

async function assign(subject, report) {
  const units = listField("units.field", subject.units);
  const work = (reason) => {
    const { add, remove } = units.changes();
    if (!add.length && !remove.length) throw new Failure("nothing_changed");
    return api("subjects/units", { subject: subject.id, reason, add, remove });
  };
  if (await change("units", work, [identity(subject), units.element])) report("units.done");
}

// The open record is the one that is kept, so nothing under way in it is lost.
async function merge(subject, report) {
  const duplicate = await pickPatient("merge.which");
  if (!duplicate) return;
  if (duplicate.id === subject.id) throw new Failure("same_record");
  const work = (reason) => api("subjects/merge", { subject: duplicate.id, into: subject.id, reason });
  const facts = [party("merge.duplicate", duplicate), party("merge.kept", subject)];
  if (await change("merge", work, facts, "danger")) report("merge.done");
}

function restricting(key) {
  return async (subject, report) => {
    const work = (reason) => api("subjects/restrict", { subject: subject.id, reason, lift: key === "unrestrict" });
    // A restricted record shows no real value.
    if (await change(key, work, identity(subject), "primary", null)) report(`${key}.done`);
  };
}

/** Asks for the reason of a change, makes it, and reads the record again. Resolves to whether it was made. */
async function change(key, work, facts, style = "primary", revealing = undefined) {
  const reason = required();
  const isMade = await dialogForm(
    `${key}.title`,
    { action: `${key}.confirm`, style, work: () => work(reason.value) },
    facts,
    word(`${key}.text`, style === "danger" ? "p.notice.warn" : "p"),
    field("reason", reason, "reason.hint"),
  );
  if (isMade) await refreshRecord(revealing);
  return isMade;
}

function party(key, subject) {
  return el("div.party", {}, word(key, "small"), identity(subject));
}

function listField(key, before = []) {
  const input = el("input", { value: before.join(", ") });
  function changes() {
    const after = input.value.split(",").map((each) => each.trim()).filter(Boolean);
    return { add: after.filter((each) => !before.includes(each)), remove: before.filter((each) => !after.includes(each)) };
  }
  return { element: field(key, input, `${key}.hint`), changes };
}
