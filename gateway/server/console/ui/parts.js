// Pieces that the screens share.
import { el, fill } from "./dom.js";
import { word } from "./language.js";

export function card(key, ...children) {
  return el("section.card", {}, word(key, "h2", { tabindex: -1 }), children);
}

export function empty(key) {
  return word(key, "p.empty");
}

/** Puts `content` in `place`, and takes the keyboard and the eye there. */
export function show(place, content) {
  fill(place, content).querySelector("[tabindex='-1']")?.focus();
}

/** Says that something was done. It can take the focus from a control that is gone. */
export function done(key, values = undefined) {
  return word(key, "p.notice.good", { role: "status", tabindex: -1, values });
}

export function table(keys, rows) {
  const head = el("tr", {}, keys.map((key) => word(key, "th", { scope: "col" })));
  return el("table.list", {}, el("thead", {}, head), el("tbody", {}, rows.map((cells) => row(keys, cells))));
}

// On a phone a row becomes a block, in which each cell repeats its heading.
export function row(keys, cells) {
  const cell = (content, place) => el("td", {}, word(keys[place], "small.heading"), el("div", {}, content));
  return el("tr", {}, cells.map(cell));
}

export function figures(pairs) {
  return el("dl.figures", {}, pairs.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));
}

export function download(name, content, type = "text/plain;charset=utf-8") {
  const address = URL.createObjectURL(new Blob([content], { type }));
  el("a", { href: address, download: name }).click();
  URL.revokeObjectURL(address);
}
