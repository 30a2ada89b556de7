import { api } from "./api.js";
import { el, fill } from "./dom.js";
import { moment, word, wordOr } from "./language.js";
import { attempt, button, card, row, show, table } from "./parts.js";
import { receiptCard } from "./receipt.js";

const PAGE = 50;

export function auditScreen() {
  const status = el("div", { role: "status" }, word("audit.checking", "p.empty"));
  const integrity = card("audit.integrity", status);
  const receipt = el("div");
  const entries = table(["audit.number", "audit.time", "audit.actor", "audit.action", "audit.record"], []);
  const older = button("audit.older", () => attempt(log, more));
  const log = card("audit.entries", entries, el("div.actions", {}, older));
  let before = "";

  const openReceipt = (id) =>
    attempt(log, async () => {
      const [signed, page] = await Promise.all([api(`receipts/${id}`), api(`receipts/${id}/page`)]);
      show(receipt, receiptCard({ receipt: signed, page }));
    });
  async function more() {
    const page = (await api(`audit?limit=${PAGE}${before}`)).entries;
    entries.querySelector("tbody").append(...page.map((entry) => row(cells(entry, openReceipt))));
    const last = page.at(-1)?.sequence ?? 1;
    before = `&before=${last}`;
    older.hidden = last === 1;
  }

  attempt(integrity, async () => fill(status, verdict(await api("audit/integrity").finally(() => fill(status)))));
  attempt(log, more);
  return el("div.stack", {}, integrity, receipt, log);
}

function verdict({ intact, entries, hash, problem }) {
  if (!intact) return el("p.notice.bad", {}, word("audit.broken", "strong"), el("span", { lang: "en" }, problem));
  const head = el("span", {}, word("audit.count"), ` ${entries} · `, word("audit.head"), " ", el("code", {}, hash));
  return el("p.notice.good", {}, word("audit.intact", "strong"), head);
}

function cells(entry, openReceipt) {
  const link = entry.receipt && button("audit.receipt", () => openReceipt(entry.receipt), "quiet");
  return [
    entry.sequence,
    moment(entry.time),
    entry.actor,
    [wordOr(`action.${entry.action}`, entry.action), " ", link],
    entry.tag ? el("code", { title: entry.tag }, entry.tag.slice(0, 8)) : "—",
  ];
}
