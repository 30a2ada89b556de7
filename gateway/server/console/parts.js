// Pieces that the screens share.
import { el, fill } from "./dom.js";
import { word, wordOr } from "./language.js";

let fields = 0;

export function field(key, control, hint) {
  control.id = `field-${++fields}`;
  // A browser would keep what is typed, and its spelling check may send it away.
  control.setAttribute("autocomplete", "off");
  control.spellcheck = false;
  const help = hint && word(hint, "small", { id: `${control.id}-hint` });
  if (help) control.setAttribute("aria-describedby", help.id);
  return el("div.field", {}, word(key, "label", { for: control.id }), control, help);
}

export function checkbox(key, attributes = {}) {
  const box = el("input", { type: "checkbox", ...attributes });
  return [box, el("label.check", {}, box, word(key))];
}

export function button(key, click, style = "secondary") {
  return word(key, `button.${style}`, { type: "button", click });
}

export function submit(key, style = "primary") {
  return word(key, `button.${style}`, { type: "submit" });
}

export function card(key, ...children) {
  return el("section.card", {}, word(key, "h2", { tabindex: -1 }), children);
}

export function show(place, content) {
  fill(place, content).querySelector("h2")?.focus();
}

export function table(keys, rows) {
  const head = el("tr", {}, keys.map((key) => word(key, "th", { scope: "col" })));
  return el("div.scroll", {}, el("table", {}, el("thead", {}, head), el("tbody", {}, rows.map(row))));
}

export function row(cells) {
  return el("tr", {}, cells.map((cell) => el("td", {}, cell)));
}

export function entityName(entity) {
  return wordOr(`entity.${entity}`, entity);
}

// Runs one piece of work at a time for `place`, and says there why it failed.
export async function attempt(place, work) {
  if (place.ariaBusy === "true") return;
  place.querySelector(":scope > .alert")?.remove();
  place.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    const title = wordOr(`error.${error.code}`, word("error.other"));
    place.append(el("p.alert", { role: "alert" }, el("strong", {}, title), el("span", { lang: "en" }, error.message)));
  } finally {
    place.ariaBusy = "false";
  }
}

export function form(work, ...children) {
  const element = el("form", {}, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(element, work);
  });
  return element;
}

export function download(name, type, content) {
  const address = URL.createObjectURL(new Blob([content], { type }));
  el("a", { href: address, download: name }).click();
  URL.revokeObjectURL(address);
}
