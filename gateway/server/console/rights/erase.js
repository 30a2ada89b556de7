// An erasure (art. 17). What is confirmed is always what was previewed: the server checks the preview's token.
import { api, Failure } from "../api.js";
import { current, forgetRecord } from "../patient/current.js";
import { lacking } from "../session.js";
import { dayInput, dayOf } from "../ui/days.js";
import { el, fill } from "../ui/dom.js";
import { actions, attempt, button, checkbox, field, form, required, submit, unless } from "../ui/forms.js";
import { cause, coded, counted, word } from "../ui/language.js";
import { card, figures, show } from "../ui/parts.js";
import { noticesToSave } from "./notices.js";
import { keepReceipt } from "./receipt.js";

export function eraseCard(subject, screen) {
  const [reason, typed, received] = [required(), required(), dayInput()];
  const [mentions, mentionsLabel] = checkbox("erase.mentions", { change: () => attempt(element, preview) });
  const counts = el("div.stack", { "aria-live": "polite" });
  const step = el("div");
  const notices = noticesToSave();
  let plan = null;

  async function preview() {
    const asked = mentions.checked;
    plan = null;
    fill(counts, word("erase.counting", "p.waiting"));
    const fresh = await api("erasures/preview", { subject: subject.id, mentions: asked }).finally(() => fill(counts));
    if (mentions.checked !== asked) return preview();
    plan = fresh;
    fill(counts, consequences(plan, subject));
    notices.offer(plan.recipients);
  }
  async function erase() {
    if (typed.value.trim() !== subject.id) throw new Failure("id_mismatch");
    try {
      if (!plan) throw new Failure("preview_outdated");
      notices.requireSaved();
      const request = { subject: subject.id, reason: reason.value, mentions: mentions.checked, preview: plan.token };
      keepReceipt(await api("erasures", { ...request, received_on: dayOf(received) }), subject);
    } catch (error) {
      if (error.cause === "preview_outdated") await preview();
      throw error;
    }
    if (current?.subject.id === subject.id) forgetRecord();
  }
  const confirmation = form(
    erase,
    word("erase.check", "h3", { tabindex: -1 }),
    counts,
    mentionsLabel,
    notices.element,
    word("erase.warning", "p.notice.bad"),
    field("erase.reason", reason, "erase.reason.hint"),
    el("div.inline", {}, field("erase.received", received), field("erase.retype", typed)),
    actions(submit("erase.confirm", "danger")),
  );
  function offer() {
    const begin = () => attempt(element, () => preview().then(() => show(step, confirmation)));
    const barrier = lacking("erase") ?? (current.legal_holds > 0 ? cause("legal_hold") : null);
    fill(step, unless(barrier, actions(button("erase.preview", begin, "caution"))));
  }
  const element = card("erase.title", word("erase.text", "p.lead"), step);
  screen.addEventListener("updated", offer);
  offer();
  return element;
}

function consequences({ destroyed, mentions, mentioned_in, documents }, subject) {
  const rows = (family, counts) => Object.entries(counts).flatMap(([code, n]) => (n ? [[coded(family, code), n]] : []));
  const elsewhere = rows("mentions", mentions);
  const theirs = [...new Set(documents.map((each) => each.subject))].filter((id) => id && id !== subject.id);
  const unowned = documents.filter((each) => each.held && !each.subject).length;
  return [
    figures(rows("destroyed", destroyed)),
    elsewhere.length > 0 && [word("erase.elsewhere", "h3"), figures(elsewhere)],
    unowned > 0 && counted("erase.unowned", unowned, "p.notice.warn"),
    theirs.length > 0 && word("erase.theirs", "p.notice.warn", { values: { names: theirs.join(", ") } }),
    mentioned_in.length > 0 && word("erase.mentioned", "small", { values: { names: mentioned_in.join(", ") } }),
  ];
}
