// Showing and typing who a patient is.
import { dayInput, dayOf } from "../ui/days.js";
import { el } from "../ui/dom.js";
import { field } from "../ui/forms.js";
import { moment, word } from "../ui/language.js";

export function identity({ id, given_name, family_name, birth_name, birth_date }) {
  const name = [family_name?.toUpperCase(), given_name].filter(Boolean).join(" ");
  const fact = (key, value) => value && el("span", {}, word(key), " ", el("b", {}, value), " ");
  return el(
    "span.identity",
    {},
    name ? el("strong", {}, name, " ") : word("patient.unnamed", "strong"),
    el(
      "span.facts",
      {},
      fact("patient.born", birth_date && moment(birth_date)),
      fact("patient.id", id),
      birth_name !== family_name && fact("patient.birth_name", birth_name?.toUpperCase()),
    ),
  );
}

/** Makes the fields of an identity. `typed` gives those that are filled and differ from `known`. */
export function identityFields(known = {}, names = ["family_name", "given_name", "birth_date"]) {
  const input = (name) => (name === "birth_date" ? dayInput(known[name]) : el("input", { value: known[name] }));
  const inputs = names.map((name) => [name, input(name)]);
  const values = () => inputs.map(([name, each]) => [name, name === "birth_date" ? dayOf(each) : each.value.trim()]);
  return {
    fields: el("div.inline", {}, inputs.map(([name, each]) => field(`patient.${name}`, each))),
    typed: () => Object.fromEntries(values().filter(([name, value]) => value && value !== known[name])),
  };
}
