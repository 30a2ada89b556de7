// Text with its spans and aliases marked. The server counts code points, where a string counts UTF-16 units.
import { el } from "./dom.js";

const ALIAS = /(\[[A-Z][A-Z_]*(?:_\d{3,}(?: [A-Z][+-]\d+)?)?\])/;

export function withAliases(text) {
  return text.split(ALIAS).map((part, place) => (place % 2 ? el("span.alias", {}, part) : part));
}

/** Marks each span with its `kind`. `write` lays out each stretch of text. */
export function highlighted(text, spans, write = (stretch) => stretch) {
  const characters = Array.from(text);
  const between = (start, end) => write(characters.slice(start, end).join(""));
  const nodes = [];
  let reached = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const start = Math.max(span.start, reached);
    if (start >= span.end) continue;
    nodes.push(between(reached, start), el(`mark.${span.kind}`, {}, between(start, span.end)));
    reached = span.end;
  }
  return [...nodes, between(reached)];
}

/** Groups the spans that quote the same words and for which `trait` is the same. */
export function alike(text, spans, trait) {
  const characters = Array.from(text);
  const quoted = spans.map((span) => ({ ...span, quote: characters.slice(span.start, span.end).join("") }));
  return [...Map.groupBy(quoted, (span) => `${trait(span)} ${span.quote}`).values()];
}

export function kindOf(finding) {
  return finding.action === "keep" ? "kept" : finding.kind;
}
