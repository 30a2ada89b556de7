// What an assessment found, test by test.
import { el } from "../ui/dom.js";
import { coded, hasWord, moment, word } from "../ui/language.js";
import { card, table } from "../ui/parts.js";

const BADGES = { pass: "good", fail: "bad", inconclusive: "warn" };
const MOST_NAMED = 20;

/** Shows an assessment. `exposed` has, for each test, the ids of the records that fail it. */
export function assessmentReport({ verdict, tests, date, recipient, subjects, documents, k, generalisation }, exposed = {}) {
  const rows = Object.entries(tests).map(([name, { verdict: own, doubt, ...measures }]) => [
    [coded("test", name, "b"), coded("test", `${name}.text`, "small.line")],
    badge(own),
    [Object.entries(measures).map(measure), doubt && coded("doubt", doubt, "small.line"), records(exposed[name])],
  ]);
  return card(
    "assess.last",
    el("p", {}, badge(verdict), " ", moment(date), recipient && ` · ${recipient}`, " · ", word("assess.scope", "span", { values: { subjects, documents, k } })),
    generalisation && word("assess.generalised", "p.notice", { values: generalisation.left_out }),
    table(["assess.test", "assess.verdict", "assess.measure"], rows),
    word("assess.caution", "small"),
  );
}

function badge(verdict) {
  return word(`verdict.${verdict}`, `span.badge.${BADGES[verdict]}`);
}

function measure([name, rate]) {
  if (!rate || !hasWord(`measure.${name}`)) return null; // The dossier has the figures that decide nothing.
  return el("div", {}, word(`measure.${name}`), " ", word("assess.share", "b.share", { values: { count: rate.count, total: rate.total } }));
}

function records(ids = []) {
  const names = ids.slice(0, MOST_NAMED).join(", ") + (ids.length > MOST_NAMED ? "…" : "");
  return ids.length > 0 && el("details", {}, word("assess.exposed", "summary"), el("small", {}, names));
}
