import { resume, watch } from "./session.js";
import { showShell } from "./shell.js";
import { showSignIn } from "./sign-in.js";

function enter() {
  watch();
  showShell();
}

resume().then(enter, () => showSignIn(enter));
