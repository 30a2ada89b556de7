// What a file's reader left out or replaced. These notes have no codes, so each sentence is recognised by
// its English in words/notes.json. One that is not stays in English, unless it is meant for an operator.
import { el, joined } from "./dom.js";
import { englishOf, word } from "./language.js";

const FOR_OPERATORS = /`|--\w|PARAVENT_/;
const PATTERNS = englishOf("note").map(([key, english]) => {
  const literal = english.replace(/[.()]/g, "\\$&").replaceAll("’", "'");
  return [key, new RegExp(`^${literal.replace(/\{(\w+)\}/g, "(?<$1>.+)")}$`)];
});

export function readerNotes(notes = []) {
  const sentences = notes.flatMap((note) => note.split(/(?<=\.) /)).filter((each) => !FOR_OPERATORS.test(each));
  const said = el("small", {}, joined(sentences.map(worded), " "));
  return sentences.length > 0 && el("details", {}, word("upload.notes", "summary"), said);
}

function worded(sentence) {
  const [key, pattern] = PATTERNS.find(([, each]) => each.test(sentence)) ?? [];
  return key ? word(key, "span", { values: sentence.match(pattern).groups }) : el("span", { lang: "en" }, sentence);
}
