// The lists of receipts: those just issued, one person's with their salts, and all of them.
import { api } from "../api.js";
import { lacking, session } from "../session.js";
import { el, fill, joined } from "../ui/dom.js";
import { actions, attempt, button, field, form, required, submit, unless } from "../ui/forms.js";
import { coded, moment, word } from "../ui/language.js";
import { card, row, table } from "../ui/parts.js";
import { issued, readReceipt, receiptTools } from "./receipt.js";

const PAGE = 20;
const HEADS = ["audit.time", "audit.action", "reason", "audit.actor", "receipt.title"];

export function issuedCard() {
  if (!issued.length) return null;
  return card("receipts.issued", word("receipts.salt", "p.lead"), withTools(issued));
}

export function receiptsCard() {
  const id = required();
  const found = el("div", { role: "status" });
  async function search() {
    const { receipts } = await api("receipts/search", { subject: id.value });
    fill(found, receipts.length ? withTools(receipts) : word("receipts.nobody", "p.notice"));
  }
  const entry = form(search, el("div.inline", {}, field("receipts.subject", id), submit("receipts.search", "secondary")), found);
  const barrier = lacking("audit") ?? (session.limited ? word("lacks.whole_store") : null);
  return card("receipts.title", unless(lacking("erase"), entry), barrier ? unless(barrier, el("div")) : everyReceipt());
}

export async function openReceipt(id) {
  const [receipt, page] = await Promise.all([api(`receipts/${id}`), api(`receipts/${id}/page`)]);
  readReceipt({ receipt, page });
}

function withTools(erasures) {
  const facts = ({ subject: id, receipt: { scope, erased_at, reason } }) => [
    joined([coded("scope", scope, "span.badge.good"), id && word("chat.record", "b", { values: { id } })], " "),
    el("small.line", {}, joined([moment(erased_at), reason])),
  ];
  return el("ul.rows", {}, erasures.map((each) => el("li", {}, el("div", {}, facts(each)), receiptTools(each))));
}

function everyReceipt() {
  const list = table(HEADS, []);
  const [rows] = list.tBodies;
  const none = word("receipts.none", "small", { hidden: true });
  const more = button("more", () => attempt(element, extend));
  const cells = ({ id, scope, erased_at, reason, operator }) => [
    moment(erased_at),
    coded("scope", scope),
    reason,
    operator,
    button("receipt.read", () => attempt(element, () => openReceipt(id)), "quiet"),
  ];
  async function extend() {
    const { receipts } = await api(`receipts?newest_first=true&limit=${PAGE}&skip=${rows.children.length}`);
    rows.append(...receipts.map((each) => row(HEADS, cells(each))));
    more.hidden = receipts.length < PAGE;
    none.hidden = rows.hasChildNodes();
    list.hidden = !none.hidden;
  }
  const element = el("div.stack", {}, list, none, actions(more));
  list.hidden = more.hidden = true;
  attempt(element, extend);
  return element;
}
