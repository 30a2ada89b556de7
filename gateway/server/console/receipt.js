import { el } from "./dom.js";
import { word } from "./language.js";
import { button, card, download } from "./parts.js";

export function receiptCard({ receipt, page, salt }) {
  const source = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  const title = word("receipt.title").textContent;
  // No script runs in it. The two permissions let this page print it.
  const frame = el("iframe.receipt", { src: source, title, sandbox: "allow-same-origin allow-modals" });
  frame.addEventListener("load", () => {
    frame.height = frame.contentDocument.body.scrollHeight + 16;
  });
  const save = () => download(`receipt-${receipt.id}.json`, "application/json", JSON.stringify(receipt, null, 2));
  return card(
    "receipt.title",
    el("div.actions", {}, button("receipt.print", () => frame.contentWindow.print(), "primary"), button("receipt.save", save)),
    salt && el("p.notice", {}, word("receipt.salt"), " ", el("code", {}, salt)),
    frame,
  );
}
