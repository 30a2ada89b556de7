import { api } from "./api.js";
import { el, fill, highlighted, occurrences } from "./dom.js";
import { moment, word } from "./language.js";
import { attempt, button, card, entityName, field, form, show, submit, table } from "./parts.js";

export function reviewScreen(session) {
  const list = el("div");
  const queue = card("review.queue", list);
  const opened = el("div");

  async function refresh() {
    const { held } = await api("review");
    const entries = held.map((entry) => el("li", {}, queueEntry(entry, open)));
    fill(list, held.length ? el("ul.queue", {}, entries) : word("review.empty", "p.empty"));
    if (held.length && !opened.firstChild) fill(opened, word("review.choose", "p.empty"));
  }
  const open = (entry, pressed) =>
    attempt(queue, async () => {
      show(opened, heldDocument(await api(`review/${entry.id}`), session, settled));
      for (const each of list.querySelectorAll("button")) each.ariaCurrent = String(each === pressed);
    });
  async function settled(key) {
    fill(opened, word(key, "p.notice.good", { role: "status", tabindex: -1 })).firstChild.focus();
    await attempt(queue, refresh);
  }

  attempt(queue, refresh);
  return el("div.columns.top.aside", {}, queue, opened);
}

function queueEntry(entry, open) {
  return el(
    "button",
    { type: "button", click: (event) => open(entry, event.currentTarget) },
    entry.subject ? el("b", {}, word("subject"), " ", entry.subject) : word("review.unassigned", "b"),
    el("small", {}, moment(entry.since)),
    word(`verdict.${entry.verdict}`, entry.verdict === "reject" ? "span.badge.bad" : "span.badge.warn"),
  );
}

function heldDocument(held, session, settled) {
  const characters = Array.from(held.text);
  const quoted = (span) => characters.slice(span.start, span.end).join("");
  const marks = held.residues.map((residue) => ({ ...residue, hidden: true }));
  const text = el("div.text.document", { tabindex: 0 });
  const decisions = el("div");

  function paint() {
    const hidden = held.findings.filter((found) => found.action !== "keep");
    const own = marks.map((mark) => ({ ...mark, kind: mark.hidden ? "doubt" : "kept" }));
    fill(text, highlighted(held.text, [...own, ...hidden]));
  }
  function list() {
    const rows = marks.map((mark) => [quoted(mark), entityName(mark.entity), choice(mark, quoted(mark), paint)]);
    fill(decisions, rows.length > 0 && table(["review.span", "review.type", "review.decision"], rows));
    paint();
  }
  list();

  const passage = el("input", { required: true });
  const entity = el("select", {}, session.entities.map((name) => entityOption(name)));
  text.addEventListener("mouseup", () => (passage.value = getSelection().toString().trim() || passage.value));
  const add = () => {
    const spans = passage.value.trim() ? occurrences(held.text, passage.value.trim()) : [];
    if (!spans.length) throw { code: "absent" };
    marks.push(...spans.map((span) => ({ ...span, entity: entity.value, hidden: true, added: true })));
    passage.value = "";
    list();
  };
  const more = [field("review.more", passage), field("review.type", entity), submit("review.add", "secondary")];

  const subject = el("input", { value: held.subject });
  const identity = { given_name: el("input"), family_name: el("input"), birth_date: el("input", { type: "date" }) };
  const traits = Object.entries(identity);
  const newSubject = el(
    "details",
    {},
    word("review.new", "summary"),
    el("div.inline", {}, traits.map(([name, input]) => field(`review.${name}`, input))),
  );
  const release = async () => {
    const id = subject.value.trim();
    const given = traits.map(([name, input]) => [name, input.value.trim()]).filter(([, value]) => value);
    const owner = id && id !== held.subject ? { id, ...Object.fromEntries(given) } : null;
    const body = { ...decided(marks), subject: owner };
    await api(`review/${held.id}/release`, body);
    await settled("review.released");
  };
  const drop = () =>
    attempt(verdict, async () => {
      if (!confirm(word("review.drop.confirm").textContent)) return;
      await api(`review/${held.id}`, undefined, "DELETE");
      await settled("review.dropped");
    });
  const actions = el("div.actions", {}, submit("review.release"), button("review.drop", drop, "caution"));
  const verdict = form(release, field("review.subject", subject), newSubject, actions);

  return card(
    "review.document",
    held.code === "residue"
      ? word("review.residues", "p.notice")
      : el("p.notice", { lang: "en" }, held.reason),
    text,
    el("p.legend", {}, ["direct", "quasi", "doubt"].map((kind) => word(`kind.${kind}`, `mark.${kind}`))),
    decisions,
    form(add, el("div.inline", {}, more)),
    verdict,
  );
}

function entityOption(entity) {
  const { word: key } = entityName(entity).dataset;
  return key ? word(key, "option", { value: entity }) : el("option", { value: entity }, entity);
}

function choice(mark, quoted, changed) {
  const change = (event) => {
    mark.hidden = event.target.value === "hide";
    changed();
  };
  const leave = word("review.clear", "option", { value: "clear", selected: !mark.hidden, disabled: mark.certain });
  return el("select", { change, "aria-label": quoted }, word("review.hide", "option", { value: "hide" }), leave);
}

// The server takes no two spans that overlap. Where they do, hiding wins.
function decided(marks) {
  const hide = united(marks.filter((mark) => mark.hidden));
  const isFree = (mark) => !hide.some((span) => span.start < mark.end && mark.start < span.end);
  const clear = united(marks.filter((mark) => !mark.hidden && !mark.added && isFree(mark)));
  return { hide, clear: clear.map(({ start, end }) => ({ start, end })) };
}

function united(marks) {
  const spans = [];
  for (const { start, end, entity } of marks.toSorted((a, b) => a.start - b.start)) {
    const last = spans.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else spans.push({ start, end, entity });
  }
  return spans;
}
