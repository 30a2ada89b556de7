import { resume, watch } from "./session.js";
import { showShell } from "./shell.js";
import { showSignIn } from "./sign-in.js";

async function enter() {
  await resume();
  watch();
  showShell();
}

enter().catch(() => showSignIn(enter));
