// One held file: its parts, whose it is, and one decision for all of it.
import { api } from "../api.js";
import { confirmed } from "../ui/dialog.js";
import { el, fill, joined, markUnsaved } from "../ui/dom.js";
import { actions, attempt, button, field, form, submit } from "../ui/forms.js";
import { cause, counted, word } from "../ui/language.js";
import { ownerChoice } from "./owner.js";
import { heldPart } from "./part.js";
import { wordsToHide } from "./words.js";

export function heldName({ file_name }) {
  return file_name?.split("/").at(-1) ?? word("record.untitled");
}

export async function heldFile(parts, settled) {
  const [first] = parts;
  const element = el("section.card.held");
  const title = el("h2", { tabindex: -1 }, heldName(first));
  const drop = (place, n) =>
    attempt(place, async () => {
      if (!(await confirmed("review.drop", { n }))) return;
      const { dropped } = await api(`review/${first.id}/file`, undefined, { method: "DELETE" });
      await settled("review.dropped", dropped);
    });
  if (first.code === "damaged") {
    const destroy = button("review.destroy", () => drop(element, parts.length), "caution");
    return fill(element, title, cause("damaged", "p.notice.bad"), actions(destroy));
  }

  const held = await api(`review/${first.id}`);
  const sheets = new Map();
  const page = el("div.stack");
  let sheet;
  const changed = async () => {
    await sheet.paint();
    markUnsaved(title, true);
    for (const outdated of verdict.querySelectorAll("[role=alert]")) outdated.remove();
  };
  const words = wordsToHide(changed);
  const owner = ownerChoice(held);

  async function turnTo(id, known) {
    if (!sheets.has(id)) sheets.set(id, heldPart(known ?? (await api(`review/${id}`)), words, changed));
    sheet = sheets.get(id);
    fill(page, sheet.element);
    await sheet.paint();
  }
  await turnTo(first.id, held);

  async function release() {
    fill(refusals);
    words.requireAdded();
    const others = [...sheets.values()].filter((each) => each !== sheet).map((each) => ({ id: each.id, ...each.spans() }));
    const decision = { ...sheet.spans(), other_parts: others, hide_words: words.all(), subject: owner.chosen() };
    const { released, still_held } = await api(`review/${sheet.id}/file/release`, decision);
    const left = still_held.map((each) => el("p.notice.warn", { role: "alert" }, joined([place(each), whyHeld(each)])));
    if (released) await settled("review.released", released, left);
    else fill(refusals, left).scrollIntoView({ block: "nearest" });
  }

  const option = (part, number) => place(part, "option", { value: part.id }) ?? word("part", "option", { value: part.id, values: { n: number + 1 } });
  async function turn() {
    await attempt(page, () => turnTo(pages.value));
    pages.value = sheet.id;
  }
  const pages = el("select", { change: turn }, parts.map(option));
  const refusals = el("div.stack.tight");
  const verdict = form(
    release,
    owner.element,
    held.parts > 1 && counted("review.whole", held.parts, "p.notice"),
    actions(submit("review.release"), button("review.destroy", () => drop(verdict, held.parts), "caution")),
    refusals,
  );
  const where = parts.length > 1 ? field("review.part", pages) : place(first, "small");
  return fill(element, title, where, page, words.element, verdict);
}

function whyHeld({ code }) {
  return cause(code === "blocked" ? "residue" : code);
}

function place({ page, row }, tag = "span", attributes = {}) {
  if (!page && !row) return null;
  return word(page ? "page" : "row", tag, { ...attributes, values: { n: page ?? row } });
}
