// Building the page. A string is only ever a text node, so no document can become markup.

export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) element.append(child);
  }
  return element;
}

// The server counts code points, where a JavaScript string counts UTF-16 units.
export function highlighted(text, spans) {
  const characters = Array.from(text);
  const nodes = [];
  let reached = 0;
  for (const span of [...spans].sort((a, b) => a.start - b.start || b.end - a.end)) {
    const start = Math.max(span.start, reached);
    if (start >= span.end) continue;
    nodes.push(characters.slice(reached, start).join(""));
    nodes.push(el(`mark.${span.kind}`, { title: span.entity }, characters.slice(start, span.end).join("")));
    reached = span.end;
  }
  return [...nodes, characters.slice(reached).join("")];
}

export function occurrences(text, wanted) {
  const spans = [];
  const [first, ...rest] = text.split(wanted);
  const length = Array.from(wanted).length;
  let start = Array.from(first).length;
  for (const between of rest) {
    spans.push({ start, end: start + length });
    start += length + Array.from(between).length;
  }
  return spans;
}

export function withAliases(text) {
  const parts = text.split(/(\[[A-Z][A-Z_]*(?:_\d{3,}(?: [J-Z][+-]\d+)?)?\])/);
  return parts.map((part, place) => (place % 2 ? el("span.alias", {}, part) : part));
}
