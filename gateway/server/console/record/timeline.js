// A record's files, newest first.
import { lacking } from "../session.js";
import { el, joined } from "../ui/dom.js";
import { actions, attempt, button, newId, unless } from "../ui/forms.js";
import { coded, counted, moment, word } from "../ui/language.js";
import { withAliases } from "../ui/marks.js";
import { moveFile, removeFile } from "./changes.js";
import { readDocuments } from "./reader.js";

const AT_ONCE = 50;
const DAY_COUNT = / ([A-Z][+-]\d+)\]$/;

export function timeline({ subject, documents }, report) {
  // The server lists them from the oldest, with the held ones last.
  const files = [...Map.groupBy(documents, (each) => `${each.held} ${each.file}`).values()].reverse();
  const list = el("ol.timeline");
  const more = button("more", () => extend()[0].querySelector("h3").focus());
  function extend() {
    const shown = list.children.length;
    const entries = files.slice(shown, shown + AT_ONCE).map((parts) => entry(subject, parts, report));
    list.append(...entries);
    more.hidden = list.children.length === files.length;
    return entries;
  }
  extend();
  const isCounted = documents.some((each) => !each.day && DAY_COUNT.test(each.label));
  const barriers = [lacking("search"), lacking("erase")].filter(Boolean);
  return el("div.stack", {}, list, more, isCounted && word("record.day_counts", "small"), barriers.map((reason) => unless(reason, el("div"))));
}

export function fileName({ source, type, held }) {
  if (source) return withAliases(source.split("/").at(-1));
  return type ? coded("type", type) : word(held ? "record.held" : "record.untitled");
}

function entry(subject, parts, report) {
  const [first] = parts;
  const title = el("h3", { id: newId(), tabindex: -1 }, fileName(first));
  const tool = (key, permission, work) => {
    const control = button(key, () => attempt(item, work), "quiet");
    control.disabled = Boolean(lacking(permission));
    control.setAttribute("aria-describedby", title.id);
    return control;
  };
  const pages = () => parts.toSorted((a, b) => a.page - b.page);
  const facts = [
    first.source && first.type && coded("type", first.type),
    parts.length > 1 && counted(parts.every((each) => each.page) ? "record.pages" : "record.parts", parts.length),
    first.held && word("status.quarantined", "span.badge.warn"),
    parts.some((each) => each.damaged) && word("record.damaged", "span.badge.bad"),
  ];
  const tools = first.held
    ? [!lacking("review") && word("record.review", "a", { href: "#review" })]
    : [
        tool("record.read", "search", () => readDocuments(subject, pages(), fileName(first))),
        tool("move.action", "erase", () => moveFile(subject, first.file, fileName(first), report)),
        tool("remove.action", "erase", () => removeFile(subject, first.file, fileName(first), report)),
      ];
  const what = el("div", {}, title, el("small", {}, joined(facts)));
  const item = el("li", {}, el("div.when", {}, day(first)), what, actions(tools));
  return item;
}

function day({ day: real, label }) {
  if (real) return moment(real);
  // "J+28" says more than the number of its alias.
  return label ? (label.match(DAY_COUNT)?.[1] ?? label) : word("record.undated", "small");
}
