// An answer as it arrives. The server parses its Markdown; text that it has not parsed yet is shown as it is.
import { api } from "../api.js";
import { el, fill } from "../ui/dom.js";

const TAGS = new Set("p h3 ul ol li strong em code pre hr table thead tbody tr th td".split(" "));

/** Makes a growing text. `write` lays out each stretch of it. */
export function prose(write) {
  const [settled, tail] = [el("div"), el("p")];
  let [text, parsed, asked] = ["", 0, 0];
  let queue = Promise.resolve();

  const build = (node) => {
    if (typeof node === "string") return write(node);
    const element = el(TAGS.has(node.tag) ? node.tag : "span", { "data-marker": node.marker }, node.children.map(build));
    return ["table", "pre"].includes(node.tag) ? el("div.scroll", { tabindex: 0 }, element) : element;
  };
  const paintTail = () => fill(tail, write(text.slice(parsed).trim()));
  function parseUpTo(end) {
    if (end <= asked) return queue;
    asked = end;
    queue = queue.then(async () => {
      if (end < asked) return; // A longer text waits behind this one.
      const reply = await api("markdown", { text: text.slice(0, end) }).catch(() => null);
      if (!reply) return; // It stays readable, unformatted.
      fill(settled, reply.nodes.map(build));
      parsed = end;
      paintTail();
    });
    return queue;
  }

  return {
    element: el("div.prose", {}, settled, tail),
    add(piece) {
      text += piece;
      paintTail();
      parseUpTo(text.lastIndexOf("\n\n"));
    },
    finish: () => parseUpTo(text.length),
  };
}
