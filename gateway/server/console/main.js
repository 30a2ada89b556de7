import { api, signIn } from "./api.js";
import { auditScreen } from "./audit.js";
import { chatScreen } from "./chat.js";
import { el, fill } from "./dom.js";
import { eraseScreen } from "./erase.js";
import { languageSwitch, translate, word } from "./language.js";
import { button, field, form, submit } from "./parts.js";
import { reviewScreen } from "./review.js";
import { tryScreen } from "./try.js";

// Typed text and answers are kept while another screen is shown. The others are read afresh.
const SCREENS = {
  try: { permission: "search", build: tryScreen, kept: true },
  chat: { permission: "search", build: chatScreen, kept: true },
  review: { permission: "review", build: reviewScreen },
  erase: { permission: "erase", build: eraseScreen, kept: true },
  audit: { permission: "audit", build: auditScreen, wholeStore: true },
};

function brand(tag) {
  return el(`${tag}.brand`, {}, el("img", { src: "console/icon.svg", alt: "" }), "Paravent");
}

function showSignIn() {
  const key = el("input", { type: "password", required: true });
  const enter = async () => {
    signIn(key.value);
    showConsole(await api("session"));
  };
  const entry = form(enter, field("signin.key", key, "signin.hint"), submit("signin.enter"));
  const panel = el("section.card", {}, brand("h1"), word("signin.lead", "p.lead"), entry);
  fill(document.body, el("main.signin", {}, panel, languageSwitch()));
  key.focus();
}

function showConsole(session) {
  const isAllowed = ({ permission, wholeStore }) =>
    session.permissions.includes(permission) && !(wholeStore && session.limited);
  const names = Object.keys(SCREENS).filter((name) => isAllowed(SCREENS[name]));
  const links = names.map((name) => word(`${name}.title`, "a", { href: `#${name}` }));
  const main = el("main");
  const built = new Map();
  // An erased person's passages must not stay on another screen.
  session.forgetAnswers = () => {
    for (const name of ["try", "chat"]) built.delete(name);
  };

  function open() {
    const name = names.find((each) => `#${each}` === location.hash) ?? names[0];
    if (!name) return fill(main, word("console.nothing", "p.empty"));
    if (!built.has(name) || !SCREENS[name].kept) built.set(name, SCREENS[name].build(session));
    const title = word(`${name}.title`, "h1", { tabindex: -1 });
    fill(main, el("header", {}, title, word(`${name}.lead`, "p.lead")), built.get(name));
    for (const [place, link] of links.entries()) link.ariaCurrent = names[place] === name ? "page" : null;
    translate(); // The language may have changed while this screen was away.
    title.focus();
  }

  const facts = el(
    "dl",
    {},
    word("console.policy", "dt"),
    el("dd", {}, session.policy),
    word("console.caller", "dt"),
    el("dd", {}, session.name),
  );
  const tools = [word("console.api", "a", { href: "docs", target: "_blank" }), languageSwitch()];
  const footer = el("footer", {}, facts, tools, button("console.leave", () => location.reload(), "quiet"));
  fill(document.body, el("div.shell", {}, el("aside", {}, brand("p"), el("nav", {}, links), footer), main));
  addEventListener("hashchange", open);
  open();
}

showSignIn();
