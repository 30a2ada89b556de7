// Evidence: assessing the risk of re-identification, signing off a recipient, and the dossier.
import { api, Failure, formData } from "../api.js";
import { dialogForm } from "../ui/dialog.js";
import { el, fill } from "../ui/dom.js";
import { fileField } from "../ui/dropzone.js";
import { actions, attempt, button, checkbox, field, form, required, submit } from "../ui/forms.js";
import { coded, counted, language, word } from "../ui/language.js";
import { card, done, download, empty, show } from "../ui/parts.js";
import { assessmentReport } from "./assessment.js";

export function evidenceScreen() {
  const recipient = el("select");
  const k = required({ type: "number", min: 2, value: 5 });
  const outside = fileField("assess.outside", "assess.outside.hint");
  const [generalise, generaliseLabel] = checkbox("assess.generalise");
  const [report, gates] = [el("div.stack"), el("div")];

  async function refresh() {
    const { assessments, recipients } = await api("assessments");
    const chosen = recipient.value;
    const options = recipients.map(({ name }) => el("option", { selected: name === chosen }, name));
    fill(recipient, word("assess.nobody", "option", { value: "" }), options);
    fill(gates, recipients.length ? el("ul.rows", {}, recipients.map(gate)) : word("gate.none", "small"));
    fill(report, assessments.length ? assessmentReport(assessments[0]) : card("assess.last", empty("assess.never")));
  }
  async function assess() {
    const fields = { recipient: recipient.value || null, k: k.value, generalise: generalise.checked, outside: outside.file };
    fill(report, word("assess.running", "p.notice.waiting", { role: "status" }));
    const { assessment, exposed } = await api("assessments", formData(fields)).finally(refresh);
    show(report, assessmentReport(assessment, exposed));
  }
  function gate(standing) {
    const { name, obstacles, assessment, may_override } = standing;
    const isReady = obstacles.length === 1 && obstacles[0] === "not_signed";
    const state = obstacles.length ? word("gate.closed", "span.badge.warn") : word("gate.open", "span.badge.good");
    const why = obstacles.map((code) => coded("obstacle", code, "small.line"));
    const sign = async () => (await signOff(standing)) && attempt(recipientsCard, refresh);
    return el("li", {}, el("div", {}, el("b", {}, name), " ", state, why), assessment && (isReady || may_override) && button("gate.sign", sign));
  }

  const entry = form(
    assess,
    el("div.inline", {}, field("assess.recipient", recipient), field("assess.k", k)),
    outside.element,
    generaliseLabel,
    actions(submit("assess.run")),
  );
  const recipientsCard = card("gate.title", gates);
  const shown = () => attempt(recipientsCard, refresh);
  shown();
  const first = el("div.stack", {}, card("assess.title", word("assess.text", "p.lead"), entry), report);
  return el("div.columns.wide-first", { shown }, first, el("div.stack", {}, dossierCard(), recipientsCard));
}

function signOff({ name, assessment, may_override }) {
  const inputs = { by: required(), purpose: required(), means: required(), ...(may_override && { override: required() }) };
  const typed = () => Object.fromEntries(Object.entries(inputs).map(([key, input]) => [key, input.value]));
  const work = () => api("sign-offs", { recipient: name, assessment, ...typed() }).catch(asClosedGate);
  const fields = Object.entries(inputs).map(([key, input]) => field(`gate.${key}`, input));
  return dialogForm("gate.sign", { action: "gate.confirm", work }, word("gate.text", "p", { values: { name } }), fields);
}

// The list of recipients words each obstacle.
function asClosedGate(error) {
  throw error.cause?.startsWith("gate_") ? new Failure("gate_closed") : error;
}

function dossierCard() {
  const organisation = fileField("dossier.organisation", "dossier.organisation.hint");
  const outcome = el("div.stack");
  async function build() {
    fill(outcome);
    const { files, attention } = await api("dossier", formData({ language: language(), organisation: organisation.file }));
    const save = (key, name, type) => button(key, () => download(name, files[name], type));
    show(outcome, [
      done("dossier.done"),
      attention.length > 0 && counted("dossier.attention", attention.length, "p.notice.warn"),
      actions(save("dossier.page", "dossier.html", "text/html"), save("receipt.save", "dossier.json", "application/json")),
    ]);
  }
  const entry = form(build, organisation.element, actions(submit("dossier.build")));
  return card("dossier.title", word("dossier.text", "p.lead"), entry, outcome);
}
