// Words are changed where they stand, so switching language loses nothing that was typed.
import { el } from "./dom.js";
import { WORDS } from "./words.js";

const root = document.documentElement;
root.lang = localStorage.getItem("language") ?? (navigator.language.startsWith("fr") ? "fr" : "en");

export function word(key, tag = "span", attributes = {}) {
  return write(el(tag, { ...attributes, "data-word": key }));
}

// For a code that a later policy or version may add.
export function wordOr(key, fallback) {
  return key in WORDS ? word(key) : el("span", {}, fallback);
}

export function moment(time) {
  return write(el("time", { datetime: time }));
}

export function translate() {
  document.querySelectorAll("[data-word], time").forEach(write);
}

export function languageSwitch() {
  const toggle = () => {
    root.lang = root.lang === "fr" ? "en" : "fr";
    localStorage.setItem("language", root.lang);
    translate();
  };
  return word("language.other", "button.quiet", { type: "button", click: toggle });
}

function write(element) {
  const french = root.lang === "fr";
  if (element.dateTime) {
    const parts = element.dateTime.includes("T") ? { timeStyle: "medium" } : { timeZone: "UTC" };
    const options = { dateStyle: "short", ...parts };
    element.textContent = new Date(element.dateTime).toLocaleString(french ? "fr-FR" : "en-GB", options);
  } else {
    element.textContent = WORDS[element.dataset.word][french ? 0 : 1];
  }
  return element;
}
