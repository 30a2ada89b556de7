// Taking files, dropped or chosen.
import { el, fill } from "./dom.js";
import { actions, button } from "./forms.js";
import { icon } from "./icons.js";
import { word } from "./language.js";

export function dropzone(key, take, { multiple = false } = {}) {
  const change = () => {
    take([...input.files]);
    input.value = "";
  };
  const input = el("input.unseen", { type: "file", multiple, change });
  const hover = (event) => zone.classList.toggle("over", event.type === "dragover" && !input.disabled);
  const drop = (event) => {
    hover(event);
    if (!input.disabled && event.dataTransfer.files.length) take([...event.dataTransfer.files]);
  };
  const zone = el("label.dropzone", { dragover: hover, dragleave: hover, drop }, input, icon("upload"), word(key));
  return zone;
}

/** Makes a field for one optional file. A browser's own would speak the system's language. */
export function fileField(key, hint) {
  const name = actions();
  const choose = ([file]) => {
    field.file = file;
    fill(name, file && [el("b", {}, file.name), button("remove.action", () => choose([]), "quiet")]);
  };
  const field = { element: el("div.stack.tight.file", {}, dropzone(key, choose), name, word(hint, "small")) };
  return field;
}

// A file that misses its zone would replace the console.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
