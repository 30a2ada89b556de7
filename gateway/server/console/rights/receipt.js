// One receipt: reading it, printing it, and saving it with its salt.
import { openDialog } from "../ui/dialog.js";
import { el } from "../ui/dom.js";
import { actions, button } from "../ui/forms.js";
import { say } from "../ui/language.js";
import { download } from "../ui/parts.js";

/** The receipts issued since the page was loaded, newest first. The server keeps no salt. */
export const issued = [];

export function keepReceipt(erased, { id }) {
  issued.unshift({ ...erased, subject: id });
  return erased;
}

export function receiptTools(erased) {
  const { receipt, page, salt } = erased;
  const name = `receipt-${receipt.id}`;
  const saving = (key, ...file) => button(key, () => download(...file));
  return actions(
    button("receipt.read", () => readReceipt(erased)),
    saving("receipt.save", `${name}.json`, JSON.stringify(receipt, null, 2), "application/json"),
    salt && saving("receipt.salt", `${name}.salt`, `${salt}\n`, "application/octet-stream"),
    saving("receipt.page", `${name}.html`, page, "text/html"),
  );
}

export function readReceipt({ receipt, page }) {
  const source = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  // No script runs in it. The two permissions let this page print it.
  const frame = el("iframe.receipt", { src: source, title: say("receipt.title"), sandbox: "allow-same-origin allow-modals" });
  const save = () => download(`receipt-${receipt.id}.json`, JSON.stringify(receipt, null, 2), "application/json");
  const tools = actions(button("receipt.print", () => frame.contentWindow.print(), "primary"), button("receipt.save", save));
  openDialog("receipt.title", [tools, frame], "wide").addEventListener("close", () => URL.revokeObjectURL(source));
}
