// The queue of held files. What was decided in one is kept while another is open.
import { api } from "../api.js";
import { el, fill, joined } from "../ui/dom.js";
import { actions, attempt, button } from "../ui/forms.js";
import { counted, moment, word } from "../ui/language.js";
import { card, done, empty, show } from "../ui/parts.js";
import { heldFile, heldName } from "./file.js";

const PAGE = 50;

export function reviewScreen() {
  const list = el("ul.choices");
  const total = el("div", { role: "status" });
  const more = button("more", () => attempt(queue, () => refresh(limit + PAGE)));
  const queue = card("review.queue", total, list, actions(more));
  const message = el("div.stack");
  const desk = el("div.stack");
  const opened = new Map();
  let limit = PAGE;

  async function refresh(wanted = limit) {
    const { held, total: count } = await api(`review?limit=${wanted}`);
    const files = Map.groupBy(held, (each) => each.file);
    limit = wanted;
    more.hidden = held.length >= count;
    for (const [key, { element, parts }] of opened) {
      const waiting = new Set(files.get(key)?.map((each) => each.id));
      if (parts.every((each) => waiting.has(each.id))) continue;
      element.remove();
      opened.delete(key);
    }
    fill(total, count ? counted("review.total", count, "small") : empty("review.empty"));
    fill(list, [...files].map(([key, parts]) => el("li", {}, entry(key, parts))));
  }

  function entry(key, parts) {
    const [{ subject, since, code }] = parts;
    const facts = [subject ? word("chat.record", "span", { values: { id: subject } }) : word("review.unassigned"), moment(since)];
    const isOpen = opened.get(key)?.element.hidden === false;
    return el(
      "button",
      { type: "button", "aria-current": isOpen && "true", click: (event) => open(key, parts, event.currentTarget) },
      el("b", {}, heldName(parts[0]), parts.length > 1 && [" · ", counted("record.parts", parts.length)]),
      el("small", {}, joined(facts)),
      word(["residue", "rare_case", "damaged"].includes(code) ? `held.${code}` : "held.other", "span.badge.warn"),
    );
  }

  const open = (key, parts, pressed) =>
    attempt(queue, async () => {
      fill(message);
      for (const [each, { element }] of opened) element.hidden = each !== key;
      for (const each of list.querySelectorAll("button")) each.ariaCurrent = each === pressed ? "true" : null;
      if (!opened.has(key)) opened.set(key, { parts, element: desk.appendChild(await heldFile(parts, settled)) });
      opened.get(key).element.querySelector("h2").focus();
    });

  async function settled(key, n, more) {
    await refresh();
    show(message, [done(key, { n }), more]);
  }

  const shown = () => attempt(queue, refresh);
  more.hidden = true;
  shown();
  return el("div.columns.narrow-first", { shown }, queue, el("div.stack", {}, message, desk));
}
