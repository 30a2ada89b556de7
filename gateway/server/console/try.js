// Trying a policy on a text or a file. Nothing is stored.
import { api, Failure, formData } from "./api.js";
import { session } from "./session.js";
import { confirmed } from "./ui/dialog.js";
import { el, fill } from "./ui/dom.js";
import { dropzone } from "./ui/dropzone.js";
import { actions, attempt, button, field, form, submit } from "./ui/forms.js";
import { coded, counted, word } from "./ui/language.js";
import { alike, highlighted, kindOf, withAliases } from "./ui/marks.js";
import { readerNotes } from "./ui/notes.js";
import { card, download, show, table } from "./ui/parts.js";

const EXAMPLE = `J'ai revu le 14/03/2024 Mme Odile VASSEUR, née le 02/04/1951 (IPP 7730512648), suivie pour une maladie de Parkinson et une fibrillation atriale.

TA 13/8, pas de signe de Babinski. Je maintiens Eliquis 5 mg matin et soir et Modopar 125 trois fois par jour. Contrôle prévu le 11/04/2024.

Elle vit au 12 rue des Tilleuls, 44300 Nantes. Sa fille est joignable au 06 39 98 12 40.

Dr Yann Le Goff`;

export function tryScreen() {
  const text = el("textarea", { rows: 6, required: true });
  const option = (name) => coded("policy", name, "option", { value: name, selected: name === session.policy });
  const policy = el("select", { change: again }, session.policies.map(option));
  const result = el("div.stack");
  let input = null;

  async function run(given) {
    const chosen = policy.value;
    const isNew = given !== input;
    input = given;
    fill(result);
    const reply =
      given instanceof File
        ? await api("anonymize/file", formData({ file: given, policy: chosen }))
        : { original: given, ...(await api("anonymize", { text: given, policy: chosen })) };
    if (policy.value !== chosen) return run(given);
    (isNew ? show : fill)(result, comparison(reply));
  }
  function again() {
    if (input instanceof File) attempt(entry, () => run(input));
    else if (input) entry.requestSubmit();
  }
  async function example() {
    if (text.value.trim() && text.value !== EXAMPLE && !(await confirmed("try.replace"))) return;
    text.value = EXAMPLE;
    entry.requestSubmit();
  }
  const take = (files) => attempt(entry, () => (files.length > 1 ? Promise.reject(new Failure("one_file")) : run(files[0])));
  const entry = form(
    () => run(text.value.toWellFormed()),
    el(
      "div.columns.wide-first",
      {},
      el("div.stack", {}, field("try.text", text), actions(submit("try.run"), button("try.example", example))),
      el("div.stack", {}, field("try.policy", policy), dropzone("try.drop", take)),
    ),
  );
  return el("div.stack", {}, el("div.card", {}, entry), result);
}

function comparison({ original, text, findings, copy, coded_notes }) {
  const spans = findings.map((found) => ({ ...found, kind: kindOf(found) }));
  const copied = el("small", { role: "status" });
  const toClipboard = () =>
    attempt(output, async () => {
      if (!navigator.clipboard) throw new Failure("no_clipboard");
      await navigator.clipboard.writeText(text).catch(() => Promise.reject(new Failure("no_clipboard")));
      fill(copied, word("try.copied"));
    });
  const bytes = () => Uint8Array.from(atob(copy.content), (character) => character.charCodeAt(0));
  const saveCopy = () => download(`pseudonymise${copy.suffix}`, bytes(), copy.media_type);
  const output = card(
    "try.result",
    el("div.text.result", {}, withAliases(text)),
    actions(
      button("try.copy", toClipboard),
      button("try.save", () => download("pseudonymise.txt", text)),
      copy && copy.suffix !== ".txt" && button("try.save_copy", saveCopy, "secondary", { suffix: copy.suffix }),
      copied,
    ),
    word("try.caution", "small"),
  );
  const marked = card("try.found", el("div.text.original", {}, highlighted(original, spans)));
  return [readerNotes(coded_notes), el("div.columns.even", {}, marked, output), explanation(original, spans)];
}

function explanation(original, spans) {
  const rows = alike(original, spans, ({ entity, action }) => entity + action).map(([first, ...others]) => [
    [el(`mark.${first.kind}`, {}, first.quote), others.length > 0 && [" ", counted("times", others.length + 1, "small")]],
    [coded("entity", first.entity), word(`kind.${first.kind}`, "small.line")],
    coded("treatment", first.action),
    coded("source", first.source),
  ]);
  const heads = ["finding.span", "finding.type", "finding.treatment", "finding.source"];
  return card("try.explained", rows.length ? table(heads, rows) : word("try.nothing", "p"));
}
