// Words are changed where they stand, so switching language loses nothing that was typed.
// In words/, each entry is the French, then the English. "One|{n} more" are the two numbers of `n`.
import { el } from "./dom.js";

const FILES = ["screens", "causes", "actions", "findings", "notes", "evidence"];
const read = async (name) => (await fetch(`console/words/${name}.json`)).json();
const WORDS = Object.assign({}, ...(await Promise.all(FILES.map(read))));

const root = document.documentElement;
root.lang = localStorage.getItem("language") ?? (navigator.language.startsWith("fr") ? "fr" : "en");

export function language() {
  return root.lang;
}

export function hasWord(key) {
  return Object.hasOwn(WORDS, key);
}

export function say(key, values = {}) {
  const [one, many = one] = WORDS[key][root.lang === "fr" ? 0 : 1].split("|");
  const text = new Intl.PluralRules(root.lang).select(values.n ?? 1) === "one" ? one : many;
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(locale()));
}

export function word(key, tag = "span", { values, ...attributes } = {}) {
  return write(el(tag, { ...attributes, "data-word": key, "data-values": values && JSON.stringify(values) }));
}

export function counted(key, n, tag = "span") {
  return word(key, tag, { values: { n } });
}

/** Words a code, or shows it as it is if a site's policy added it. */
export function coded(family, code, tag = "span", attributes = {}) {
  return hasWord(`${family}.${code}`) ? word(`${family}.${code}`, tag, attributes) : el(tag, attributes, code);
}

export function cause(code, tag = "span", values = undefined) {
  return word(hasWord(`cause.${code}`) ? `cause.${code}` : "cause.internal", tag, { values });
}

/** Names an element for screen readers. */
export function labelled(key, element) {
  element.dataset.label = key;
  return write(element);
}

export function moment(time) {
  return write(el("time", { datetime: time }));
}

export function translate() {
  document.querySelectorAll("[data-word], [data-label], [data-placeholder], time").forEach(write);
}

export function languageSwitch() {
  const toggle = () => {
    root.lang = root.lang === "fr" ? "en" : "fr";
    localStorage.setItem("language", root.lang);
    translate();
  };
  return word("language.other", "button.quiet", { type: "button", click: toggle });
}

function locale() {
  return root.lang === "fr" ? "fr-FR" : "en-GB";
}

function write(element) {
  const { word: key, label, placeholder, values = "{}" } = element.dataset;
  if (label) element.ariaLabel = say(label);
  if (placeholder) element.placeholder = say(placeholder);
  if (key) element.textContent = say(key, JSON.parse(values));
  if (element.dateTime) {
    const hour = element.dateTime.includes("T") ? { timeStyle: "short" } : { timeZone: "UTC" };
    element.textContent = new Date(element.dateTime).toLocaleString(locale(), { dateStyle: "short", ...hour });
  }
  return element;
}
