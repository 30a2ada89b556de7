// Signing in, through the organisation's provider or with a key.
import { api, Failure, send } from "./api.js";
import { resume } from "./session.js";
import { brand } from "./shell.js";
import { el, fill } from "./ui/dom.js";
import { alertFor, field, form, required, submit } from "./ui/forms.js";
import { cause, languageSwitch, word } from "./ui/language.js";

export async function showSignIn(enter) {
  const { oidc } = await send("auth/methods").then((reply) => reply.json(), () => ({}));
  const key = required({ type: "password" });
  const withKey = async () => {
    if (!/^[!-~]+$/.test(key.value.trim())) throw new Failure("invalid_api_key"); // No header could carry it.
    await api("session", undefined, { method: "POST", key: key.value.trim() });
    await resume();
    enter();
  };
  const panel = el(
    "section.card",
    {},
    brand("h1"),
    word("signin.lead", "p.lead"),
    whyHere(),
    oidc && [word("signin.provider", "a.button.primary", { href: "auth/login" }), word("signin.or", "p.or")],
    form(withKey, field("signin.key", key, "signin.hint"), submit("signin.enter", oidc ? "secondary" : "primary")),
  );
  fill(document.body, el("main.signin", {}, panel, languageSwitch()));
  panel.querySelector("a, input").focus();
}

function whyHere() {
  const refused = new URLSearchParams(location.hash.slice(1)).get("sign-in-failed");
  const ended = sessionStorage.getItem("ended");
  sessionStorage.removeItem("ended");
  if (!refused) return ended && el("p.notice", { role: "alert" }, cause(ended.startsWith("session_") ? ended : "session_expired"));
  history.replaceState(null, "", location.pathname);
  return alertFor(new Failure(`sign_in_${refused}`));
}
