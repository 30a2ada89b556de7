import { api } from "./api.js";
import { el, fill, highlighted, withAliases } from "./dom.js";
import { word } from "./language.js";
import { button, card, entityName, field, form, submit } from "./parts.js";

const EXAMPLE = `J'ai revu le 14/03/2024 Mme Odile VASSEUR, née le 02/04/1951 (IPP 7730512648), suivie pour une maladie de Parkinson et une fibrillation atriale.

TA 13/8, pas de signe de Babinski. Je maintiens Eliquis 5 mg matin et soir et Modopar 125 trois fois par jour. Contrôle prévu le 11/04/2024.

Elle vit au 12 rue des Tilleuls, 44300 Nantes. Sa fille est joignable au 06 39 98 12 40.

Dr Yann Le Goff`;

export function tryScreen() {
  const text = el("textarea", { rows: 4, required: true });
  const result = el("div.stack", { "aria-live": "polite" }, word("try.empty", "p.empty"));
  const run = async () => {
    const sent = text.value.toWellFormed();
    fill(result);
    fill(result, comparison(sent, await api("anonymize", { text: sent })));
  };
  const example = () => {
    text.value = EXAMPLE;
    entry.requestSubmit();
  };
  const actions = el("div.actions", {}, submit("try.run"), button("try.example", example));
  const entry = form(run, field("try.text", text), actions);
  return el("div.stack", {}, el("section.card", {}, entry), result);
}

function comparison(sent, { text, findings }) {
  const spans = findings.map((found) => ({ ...found, kind: found.action === "keep" ? "kept" : found.kind }));
  return [
    el(
      "div.columns",
      {},
      card("try.found", el("div.text.original", {}, highlighted(sent, spans))),
      card("try.result", el("div.text.result", {}, withAliases(text))),
    ),
    el("section.card.tally", {}, ["direct", "quasi", "kept"].map((kind) => tally(kind, spans)), word("try.caution", "small")),
  ];
}

function tally(kind, spans) {
  const own = spans.filter((span) => span.kind === kind);
  if (!own.length && kind === "kept") return null;
  const groups = Map.groupBy(own, (span) => span.entity);
  const chips = [...groups].map(([entity, found]) => el("li", {}, entityName(entity), el("b", {}, found.length)));
  const title = el(`mark.${kind}`, {}, word(`kind.${kind}`), " · ", own.length);
  return el("div", {}, el("span", {}, title), el("ul.chips", {}, chips));
}
