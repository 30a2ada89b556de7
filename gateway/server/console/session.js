// Who is signed in, what they may do, and noticing when that ends.
import { api, connection, protectWith } from "./api.js";
import { word } from "./ui/language.js";

const CHECK_MS = 3000;
const RENEW_MS = 30_000;

export const session = {};

export async function resume() {
  Object.assign(session, await api("session"));
  protectWith(session.csrf);
}

export function may(...permissions) {
  return permissions.some((each) => session.permissions.includes(each));
}

/** Says which permission is missing, unless the user has one of these. */
export function lacking(...permissions) {
  return may(...permissions) ? null : word(`lacks.${permissions[0]}`);
}

/** Clears the screen as soon as the sign-in is revoked or expires, and keeps it alive while the user works. */
export function watch() {
  connection.addEventListener("ended", ({ detail }) => leave(detail), { once: true });
  let heard = Date.now();
  const check = () =>
    api("session").then(
      ({ csrf }) => {
        heard = Date.now();
        if (csrf !== session.csrf) leave(); // Someone else has signed in, in another tab.
      },
      // With the server out of reach, the idle limit still holds.
      () => Date.now() - heard > session.idle_seconds * 1000 && leave("session_expired"),
    );
  setInterval(check, CHECK_MS);
  document.addEventListener("visibilitychange", check);

  let renewed = Date.now();
  const renew = () => {
    if (Date.now() - renewed < RENEW_MS) return;
    renewed = Date.now();
    api("session", undefined, { method: "POST" }).catch(() => {}); // The next check reports a failure.
  };
  for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, renew, { passive: true });
}

export async function signOut() {
  await api("session", undefined, { method: "DELETE" });
  leave();
}

// Loading the page again also empties the scripts' memory.
function leave(cause) {
  document.body.replaceChildren();
  document.dispatchEvent(new Event("leaving"));
  if (cause) sessionStorage.setItem("ended", cause);
  location.reload();
}
