// Finding a patient among namesakes.
import { api } from "../api.js";
import { lacking } from "../session.js";
import { openDialog } from "../ui/dialog.js";
import { el, fill } from "../ui/dom.js";
import { attempt, button, field, form, required, submit } from "../ui/forms.js";
import { counted, word } from "../ui/language.js";
import { mayIdentify } from "./current.js";
import { identity } from "./identity.js";

/** Makes a search that hands the chosen subject to `choose`. A user who may not search types the id. */
export function finder(choose) {
  const query = required({ type: "search" });
  if (!mayIdentify()) {
    const entry = el("div.inline", {}, field("patient.identifier", query), submit("finder.open"));
    return form(() => choose({ id: query.value.trim() }), entry, el("small", {}, lacking("find")));
  }
  const summary = el("div.stack", { role: "status" });
  const list = el("ul.choices");
  const more = el("div.actions");

  async function find(text, found = []) {
    const page = await api("subjects/find", { query: text, offset: found.length });
    const subjects = [...found, ...page.subjects];
    const namesakes = new Set(subjects.map(spelling)).size < subjects.length;
    fill(
      summary,
      page.total ? counted("finder.found", page.total, "small") : word("finder.nobody", "p.notice"),
      namesakes && word("finder.namesakes", "p.notice.warn"),
    );
    fill(list, subjects.map((each) => el("li", {}, choice(each))));
    if (found.length) list.children[found.length]?.firstChild.focus();
    fill(more, page.next && button("more", () => attempt(element, () => find(text, subjects))));
  }
  const choice = (subject) =>
    el("button", { type: "button", click: () => attempt(element, () => choose(subject)) }, identity(subject));
  const entry = el("div.inline", {}, field("finder.query", query), submit("finder.find"));
  const element = form(() => find(query.value), entry, summary, list, more);
  return element;
}

/** Asks for a patient in a dialog. Resolves to nothing if it is closed. */
export function pickPatient(key, ...extras) {
  return new Promise((resolve) => {
    const choose = (subject) => {
      resolve(subject);
      dialog.close();
    };
    const dialog = openDialog(key, [extras, finder(choose)]);
    dialog.addEventListener("close", () => resolve(null));
  });
}

function spelling({ id, family_name, given_name }) {
  const name = `${family_name ?? id} ${given_name ?? ""}`;
  return name.normalize("NFD").replace(/[^\p{L}\d]/gu, "").toLowerCase();
}
