// Building the page. A string is only ever a text node, so no document can become markup.

export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null && child !== "") element.append(child);
  }
  return element;
}

/** Puts a separator between the parts that exist. */
export function joined(parts, separator = " · ") {
  return parts.filter(Boolean).flatMap((part, place) => (place ? [separator, part] : [part]));
}

/** Marks an element as holding work that would be lost with it, so that the shell warns first. */
export function markUnsaved(element, isUnsaved) {
  element.toggleAttribute("data-unsaved", Boolean(isUnsaved));
}

export function holdsUnsaved(element) {
  return element.querySelector("[data-unsaved]") !== null;
}
