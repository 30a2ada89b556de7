// The audit log: its integrity, its entries by filter, and their export.
import { api, send } from "./api.js";
import { openReceipt } from "./rights/receipts.js";
import { lacking } from "./session.js";
import { dayInput, dayOf } from "./ui/days.js";
import { el, fill } from "./ui/dom.js";
import { actions, attempt, button, field, form, submit, unless } from "./ui/forms.js";
import { coded, counted, moment, word } from "./ui/language.js";
import { card, download, empty, row, table } from "./ui/parts.js";

const PAGE = 50;
const HEADS = ["audit.number", "audit.time", "audit.actor", "audit.action", "audit.record", "reason"];

export function auditScreen() {
  const integrity = el("div", { role: "status" });
  const inputs = {
    since: dayInput(),
    until: dayInput(),
    action: el("select"),
    operator: el("input", { list: "operators" }),
    subject: el("input"),
  };
  const operators = el("datalist", { id: "operators" });
  const entries = el("div.stack");
  const status = el("small", { role: "status" });
  const more = button("audit.older", () => attempt(log, extend));
  let [applied, before] = [{}, null];

  async function filter() {
    applied = filters(inputs);
    before = null;
    fill(entries);
    fill(status);
    more.hidden = true;
    await extend();
  }
  async function extend() {
    const page = await api("audit/search", { ...applied, limit: PAGE, before });
    if (!before) fill(entries, page.entries.length ? table(HEADS, []) : empty("audit.none"));
    const rows = entries.querySelector("tbody");
    rows?.append(...page.entries.map((entry) => line(entry, (id) => attempt(log, () => openReceipt(id)))));
    fill(status, rows && counted("audit.shown", rows.children.length));
    const names = new Set([...[...operators.options].map(({ value }) => value), ...page.entries.map(({ actor }) => actor)]);
    fill(operators, [...names].map((value) => el("option", { value })));
    before = page.next;
    more.hidden = !before;
  }
  async function exportAll() {
    await filter(); // The file holds what the fields say, and so does the page.
    download("audit.csv", await (await send("api/v1/audit/export", applied)).blob(), "text/csv");
  }
  async function listActions() {
    const chosen = inputs.action.value;
    const names = Object.keys((await api("audit/actions")).actions);
    const options = names.map((name) => coded("action", name, "option", { value: name, selected: name === chosen }));
    options.sort((a, b) => a.text.localeCompare(b.text));
    fill(inputs.action, word("audit.any", "option", { value: "" }), options);
  }
  function shown() {
    fill(integrity, word("audit.checking", "p.notice"));
    attempt(integrity, async () => fill(integrity, verdict(await api("audit/integrity").finally(() => fill(integrity)))));
    attempt(entry, () => Promise.all([filter(), listActions()]));
  }

  const save = submit("audit.export", "secondary");
  const entry = form(
    (pressed) => (pressed === save ? exportAll() : filter()),
    el(
      "div.filters",
      {},
      ["since", "until", "action", "operator"].map((name) => field(`audit.${name}`, inputs[name])),
      unless(lacking("find", "erase"), field("audit.subject", inputs.subject)),
    ),
    actions(submit("audit.filter"), save, status),
  );
  const log = card("audit.entries", entry, operators, entries, actions(more));
  shown();
  return el("div.stack", { shown }, integrity, log);
}

// A day is the reader's own, as are the times that are shown.
function filters(inputs) {
  const typed = Object.entries(inputs).map(([name, input]) => [name, input.value.trim()]);
  const given = Object.fromEntries(typed.filter(([, value]) => value));
  if (given.since) given.since = new Date(`${dayOf(inputs.since)}T00:00`).toISOString();
  if (given.until) given.until = new Date(`${dayOf(inputs.until)}T23:59:59.999`).toISOString();
  return given;
}

function verdict({ intact, entries, hash }) {
  if (!intact) return el("p.notice.bad", {}, word("audit.broken", "strong"), word("audit.broken.text"));
  const head = el("small", {}, counted("audit.count", entries), " ", el("code", {}, hash));
  return el("p.notice.good", {}, word("audit.intact", "strong"), head);
}

function line({ sequence, time, actor, action, tag, receipt, subject, reason }, open) {
  const isEmergency = action.startsWith("emergency");
  const link = receipt && [" ", button("receipt.read", () => open(receipt), "quiet")];
  const name = coded("action", action, isEmergency ? "span.badge.bad" : "span");
  const element = row(HEADS, [sequence, moment(time), actor, [name, link], subject ?? (tag && el("code", {}, tag.slice(0, 8))), reason]);
  element.classList.toggle("emergency", isEmergency);
  return element;
}
