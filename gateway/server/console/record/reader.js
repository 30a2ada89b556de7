// Reading a document, from its start or at a cited passage.
import { api } from "../api.js";
import { current, restoring } from "../patient/current.js";
import { identity } from "../patient/identity.js";
import { openDialog } from "../ui/dialog.js";
import { el, joined } from "../ui/dom.js";
import { actions, attempt, button } from "../ui/forms.js";
import { counted, labelled, word } from "../ui/language.js";
import { highlighted, withAliases } from "../ui/marks.js";
import { citedLines, closestTo } from "./cited.js";

const AT_ONCE = 5;

/** Opens `parts`, each an `id` with perhaps a `page` and the `spans` that `claim` cites. */
export async function readDocuments(subject, parts, name, claim = "") {
  const real = restoring();
  const text = labelled("reader.title", el("section.reader", { tabindex: 0 }));
  const more = button("more", () => attempt(more.parentElement, extend));
  async function extend() {
    const next = parts.slice(text.children.length, text.children.length + AT_ONCE);
    text.append(...(await Promise.all(next.map((part) => sheet(subject, part, real)))));
    more.hidden = text.children.length === parts.length;
  }
  const opened = current?.subject.id;
  await extend();
  if (current?.subject.id !== opened) return;
  const legend = claim && word("reader.legend", "small");
  const state = real.reidentify ? word("banner.real", "span.badge.warn") : word("reader.pseudonymised", "span.badge");
  openDialog("reader.title", [identity(subject), el("p", {}, joined([name, state], " ")), text, legend, actions(more)], "wide");
  text.focus();
  const lines = [...text.querySelectorAll("mark")];
  const closest = closestTo(claim, lines);
  closest?.classList.add("closest");
  if (lines.length) text.scrollTop = (closest ?? lines[0]).offsetTop - text.clientHeight / 3;
}

async function sheet(subject, { id, page, spans = [] }, real) {
  const read = await api("subjects/document", { subject: subject.id, document: id, spans, ...real });
  const cited = citedLines(read.text, read.spans);
  return el("div", {}, page && counted("page", page, "h3"), el("div.text", {}, highlighted(read.text, cited, withAliases)));
}
