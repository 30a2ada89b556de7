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
  let endsAt = Date.now() + session.expires_in * 1000;
  let unanswered = 0;
  async function check() {
    // With the server silent or out of reach, the limits still hold. Another tab may have put them off.
    if (unanswered++ > 1 && Date.now() > endsAt) return leave("session_expired");
    const fresh = await api("session").catch(() => null);
    if (!fresh) return;
    [unanswered, endsAt] = [0, Date.now() + fresh.expires_in * 1000];
    if (fresh.csrf !== session.csrf) leave(); // Someone else has signed in, in another tab.
    else if (isNarrower(fresh)) await signOut("session_changed").catch(() => leave());
  }
  setInterval(check, CHECK_MS);
  document.addEventListener("visibilitychange", check);

  let renewed = Date.now();
  const renew = () => {
    if (Date.now() - renewed < RENEW_MS) return;
    renewed = Date.now();
    api("session", undefined, { method: "POST" }).catch(() => {}); // The next check reports a failure.
  };
  // Dictation presses no key.
  for (const type of ["keydown", "input", "pointerdown", "wheel"]) addEventListener(type, renew, { passive: true });
}

export async function signOut(cause) {
  await api("session", undefined, { method: "DELETE" });
  leave(cause);
}

/** Tells whether the provider has taken away a permission or a unit, whose records may be on screen. */
function isNarrower({ permissions, units }) {
  const lost = (before, after) => before.some((each) => !after.includes(each));
  return lost(session.permissions, permissions) || (units !== null && (session.units === null || lost(session.units, units)));
}

// Loading the page again also empties the scripts' memory.
function leave(cause) {
  document.body.replaceChildren();
  document.dispatchEvent(new Event("leaving"));
  if (cause) sessionStorage.setItem("ended", cause);
  location.reload();
}
