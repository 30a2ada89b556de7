// Dialogs. The browser keeps the keyboard inside one, and gives it back afterwards.
import { el } from "./dom.js";
import { actions, button, form, newId, submit } from "./forms.js";
import { word } from "./language.js";

export function openDialog(key, content, style = "narrow") {
  const title = word(key, "h2", { id: newId() });
  const head = el("div.dialog-head", {}, title, button("dialog.close", () => dialog.close(), "quiet"));
  function close() {
    dialog.remove();
    // What opened it may be gone, with its screen.
    if (document.activeElement === document.body) document.querySelector("h1")?.focus({ preventScroll: true });
  }
  const attributes = { "aria-labelledby": title.id, close };
  const dialog = el(`dialog.${style}`, attributes, head, el("div.stack", {}, content));
  document.body.appendChild(dialog).showModal();
  dialog.querySelector("input:enabled, textarea")?.focus();
  return dialog;
}

/** Opens a form, which closes once `work` has succeeded. Resolves to whether it did. */
export function dialogForm(key, { action, style, work = () => {} }, ...children) {
  return new Promise((resolve) => {
    const finish = async () => {
      await work();
      dialog.close("done");
    };
    const cancel = button("dialog.cancel", () => dialog.close());
    const dialog = openDialog(key, form(finish, children, actions(submit(action, style), cancel)));
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "done"));
  });
}

/** Asks before something is lost. The words are `key`, `key.text` and `key.yes`. */
export function confirmed(key, values = undefined) {
  return dialogForm(key, { action: `${key}.yes`, style: "danger" }, word(`${key}.text`, "p", { values }));
}
