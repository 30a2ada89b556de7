// What a file's reader left out or replaced. Each note's code is worded in words/notes.json.
import { el, joined } from "./dom.js";
import { cause, word } from "./language.js";

export function readerNotes(notes = []) {
  return notes.length > 0 && el("details", {}, word("upload.notes", "summary"), notes.map(worded));
}

function worded({ code, value, because, within }) {
  const places = within.map((rank) => word("upload.within", "span", { values: { rank } }));
  return el("small.line", {}, joined([...places, cause(code, "span", { value }), because && cause(because)], " "));
}
