// The words that a reviewer hides throughout a file. The server finds them, whole and in any case.
import { Failure } from "../api.js";
import { session } from "../session.js";
import { el, fill, markUnsaved } from "../ui/dom.js";
import { attempt, button, field, form, newId, required, submit } from "../ui/forms.js";
import { coded } from "../ui/language.js";

export function wordsToHide(changed) {
  let words = [];
  const typed = required({ input: () => markUnsaved(typed, typed.value.trim()) });
  const types = session.entities.map((name) => coded("entity", name, "option", { value: name, selected: name === "PERSON" }));
  const entity = el("select", {}, types.toSorted((a, b) => a.text.localeCompare(b.text)));
  const list = el("ul.chips");

  function offer(text) {
    typed.value = text;
    markUnsaved(typed, text);
  }
  async function become(next) {
    const before = words;
    words = next;
    await changed().catch((error) => {
      words = before;
      throw error;
    });
    fill(list, words.map(chip));
    typed.focus();
  }
  function chip(hidden) {
    const text = el("b", { id: newId() }, hidden.text);
    const remove = button("review.unhide", () => attempt(element, () => become(words.filter((each) => each !== hidden))), "quiet");
    remove.setAttribute("aria-describedby", text.id);
    return el("li", {}, text, coded("entity", hidden.entity), remove);
  }
  async function add() {
    const text = typed.value.trim();
    await become([...words.filter((each) => each.text !== text), { text, entity: entity.value }]);
    if (typed.value.trim() === text) offer("");
  }
  function requireAdded() {
    if (!typed.value.trim()) return;
    typed.focus({ preventScroll: true });
    throw new Failure("word_not_added");
  }

  const entry = el("div.inline", {}, field("review.more", typed), field("finding.type", entity), submit("review.add", "secondary"));
  const element = form(add, entry, list);
  return { element, offer, requireAdded, all: () => words };
}
