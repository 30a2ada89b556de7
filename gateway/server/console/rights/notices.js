// The notices to recipients (art. 19). An erasure destroys what they are made from, so they are saved before
// it: afterwards, a lost reply or the end of the sign-in would lose them for good.
import { Failure } from "../api.js";
import { el, fill } from "../ui/dom.js";
import { actions, button } from "../ui/forms.js";
import { say, word } from "../ui/language.js";
import { download } from "../ui/parts.js";

/** Offers a preview's notices. One that a later preview lists unchanged need not be saved again. */
export function noticesToSave(first = []) {
  const element = el("div.stack.tight");
  const saved = new Set();
  const keyOf = ({ recipient, deliveries }) => JSON.stringify([recipient, deliveries]);
  let offered = [];

  function offer(notices) {
    offered = notices;
    element.hidden = !notices.length;
    fill(element, word("notices.text", "p.notice.warn"), notices.map(entry));
  }
  function entry(notice) {
    const state = el("small", { role: "status" }, saved.has(keyOf(notice)) && word("notices.saved"));
    const save = () => {
      download(`notice-${Date.now()}.html`, notice.page, "text/html");
      saved.add(keyOf(notice));
      fill(state, word("notices.saved"));
      element.dispatchEvent(new Event("input", { bubbles: true })); // The form drops its complaint.
    };
    return actions(button("notices.save", save, "secondary", { name: notice.recipient ?? say("notices.unnamed") }), state);
  }
  function requireSaved() {
    if (!offered.every((each) => saved.has(keyOf(each)))) throw new Failure("notices_not_saved");
  }
  offer(first);
  return { element, offer, requireSaved };
}
