// Controls, and running what they start.
import { Failure } from "../api.js";
import { el } from "./dom.js";
import { icon } from "./icons.js";
import { cause, word } from "./language.js";

let ids = 0;

export function newId() {
  return `part-${++ids}`;
}

export function field(key, control, hint) {
  control.id = newId();
  // A browser would keep what is typed, and its spelling check may send it away.
  control.setAttribute("autocomplete", "off");
  control.spellcheck = false;
  const help = hint && word(hint, "small", { id: newId() });
  if (help) control.setAttribute("aria-describedby", help.id);
  return el("div.field", {}, word(key, "label", { for: control.id }), control, help);
}

export function required(attributes = {}) {
  return el("input", { required: true, ...attributes });
}

export function checkbox(key, attributes = {}) {
  const box = el("input", { type: "checkbox", ...attributes });
  return [box, el("label.check", {}, box, word(key))];
}

export function button(key, click, style = "secondary", values = undefined) {
  return word(key, `button.${style}`, { type: "button", click, values });
}

export function submit(key, style = "primary", values = undefined) {
  return word(key, `button.${style}`, { type: "submit", values });
}

export function actions(...children) {
  return el("div.actions", {}, children);
}

/** Disables every control in `element`, and says why, if there is a `reason`. */
export function unless(reason, element) {
  if (!reason) return element;
  const why = el("small.barred", { id: newId() }, icon("lock"), reason);
  for (const control of element.querySelectorAll("button, input, select, textarea")) {
    control.disabled = true;
    control.setAttribute("aria-describedby", why.id);
  }
  element.append(why);
  return element;
}

export function alertFor(error) {
  if (!(error instanceof Failure)) reportError(error);
  return el("p.notice.bad", { role: "alert" }, cause(error.cause));
}

/** Runs one piece of work at a time for `place`, and says there, in view, why it failed. */
export async function attempt(place, work) {
  if (place.ariaBusy === "true") return;
  place.querySelector(":scope > [role=alert]")?.remove();
  place.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    place.appendChild(alertFor(error)).scrollIntoView({ block: "nearest" });
  } finally {
    place.ariaBusy = "false";
  }
}

/** Makes a form that checks its own fields: the browser would speak its language, not the console's. */
export function form(work, ...children) {
  const element = el("form", { novalidate: true }, children);
  element.addEventListener("input", () => element.querySelector(":scope > [role=alert]")?.remove());
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(element, () => {
      requireFilled(element);
      return work(event.submitter);
    });
  });
  return element;
}

function requireFilled(element) {
  const controls = [...element.querySelectorAll("input, textarea, select")];
  const wrong = controls.filter((each) => !each.validity.valid || (each.required && !each.value.trim()));
  for (const each of controls) each.ariaInvalid = wrong.includes(each) ? "true" : null;
  if (!wrong.length) return;
  wrong[0].focus();
  throw new Failure(wrong[0].validity.customError ? wrong[0].validationMessage : "field_empty");
}
