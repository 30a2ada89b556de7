// One held page or row. It is painted from the server's preview, so what looks hidden is what will be.
import { api } from "../api.js";
import { el, fill } from "../ui/dom.js";
import { attempt } from "../ui/forms.js";
import { cause, coded, counted, labelled, word } from "../ui/language.js";
import { alike, highlighted } from "../ui/marks.js";
import { table } from "../ui/parts.js";

const HEADS = ["finding.span", "finding.type", "review.decision"];

// By mouse, by touch or by caret. One listener for all, so that no settled document is kept alive by its own.
document.addEventListener("selectionchange", () => {
  const { anchorNode, focusNode } = getSelection();
  const text = [...document.querySelectorAll(".document")].find((each) => each.contains(anchorNode) && each.contains(focusNode));
  const detail = text && getSelection().toString().replace(/\s+/g, " ").trim();
  if (detail) text.dispatchEvent(new CustomEvent("selected", { detail }));
});

export function heldPart(held, words, changed) {
  const text = labelled("review.text", el("section.text.document", { tabindex: 0 }, held.text));
  const choices = (marks, isDoubt) =>
    alike(held.text, marks, (span) => span.entity).map((group) => {
      const isHidden = group[0].action !== "keep";
      return { spans: group, isHidden, byDefault: isHidden && !isDoubt };
    });
  const [doubts, found] = [choices(held.residues, true), choices(held.findings, false)];
  const left = el("div.stack.tight");
  let previews = 0;
  const spansOf = (test) => [...doubts, ...found].filter(test).flatMap((each) => each.spans);

  // The server takes no two spans that overlap. Where they do, hiding wins.
  function spans() {
    const hide = united(spansOf((each) => each.isHidden && !each.byDefault));
    const cleared = spansOf((each) => !each.isHidden && each.spans[0].action !== "keep");
    const clear = united(cleared.filter((span) => !overlaps(span, hide))).map(({ start, end }) => ({ start, end }));
    return { hide, clear };
  }

  async function paint() {
    const asked = { ...spans(), hide_words: words.all() };
    const turn = ++previews;
    const { findings, residues } = await api(`review/${held.id}/preview`, asked);
    if (turn < previews) return; // A later decision is on its way.
    const hidden = findings.filter((each) => each.action !== "keep");
    const kept = [...asked.clear, ...findings].filter((span) => !overlaps(span, [...hidden, ...residues]));
    const as = (kind) => (span) => ({ ...span, kind });
    const marks = [...residues.map(as("doubt")), ...hidden.map(as("hidden")), ...kept.map(as("kept"))];
    fill(text, highlighted(held.text, marks));
    fill(left, residues.length > 0 && counted("review.left", residues.length, "p.notice.warn"));
  }

  function row(choice) {
    const [{ quote, entity, certain }] = choice.spans;
    const change = async () => {
      const before = choice.isHidden;
      await attempt(select.parentElement, async () => {
        choice.isHidden = select.value === "hide";
        await changed().catch((error) => {
          choice.isHidden = before;
          throw error;
        });
      });
      select.value = choice.isHidden ? "hide" : "clear";
    };
    const hide = word("review.hide", "option", { value: "hide" });
    const leave = word("review.clear", "option", { value: "clear", selected: !choice.isHidden, disabled: certain });
    const select = el("select", { change, "aria-label": quote }, hide, leave);
    const times = choice.spans.length > 1 && [" ", counted("times", choice.spans.length, "small")];
    return [[el("b", {}, quote), times], coded("entity", entity), [select, certain && word("review.certain", "small.line")]];
  }

  text.addEventListener("selected", ({ detail }) => words.offer(detail));

  const element = el(
    "div.stack",
    {},
    cause(held.code, "p.notice"),
    text,
    el("p.legend", {}, ["hidden", "kept", "doubt"].map((kind) => word(`legend.${kind}`, `mark.${kind}`))),
    left,
    doubts.length > 0 && el("div.decisions", {}, table(HEADS, doubts.map(row))),
    found.length > 0 && el("details.decisions", {}, counted("review.found", found.length, "summary"), table(HEADS, found.map(row))),
  );
  return { id: held.id, element, paint, spans };
}

function overlaps(span, others) {
  return others.some((other) => other.start < span.end && span.start < other.end);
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
