// The frame around the screens: the menu, the open record's banner, and keeping each screen's work.
import { auditScreen } from "./audit.js";
import { chatScreen } from "./chat/screen.js";
import { evidenceScreen } from "./evidence/screen.js";
import { banner } from "./patient/banner.js";
import { beforeLeavingRecord, closeIfLapsed, records } from "./patient/current.js";
import { recordScreen } from "./record/screen.js";
import { reviewScreen } from "./review/screen.js";
import { rightsScreen } from "./rights/screen.js";
import { lacking, session, signOut } from "./session.js";
import { tryScreen } from "./try.js";
import { confirmed, openDialog } from "./ui/dialog.js";
import { el, fill, holdsUnsaved } from "./ui/dom.js";
import { attempt, button } from "./ui/forms.js";
import { icon } from "./ui/icons.js";
import { labelled, languageSwitch, say, translate, word } from "./ui/language.js";
import { empty } from "./ui/parts.js";

// A screen is built once and kept. It hears "shown" when it comes back, and "updated" when its record changes.
// Those `ofRecord` are built again for each patient, so that nothing of one is ever seen under another's name.
const SCREENS = {
  record: { build: recordScreen, needs: ["find", "erase", "ingest"], ofRecord: true },
  chat: { build: chatScreen, needs: ["search"], ofRecord: true },
  try: { build: tryScreen, needs: ["search"] },
  review: { build: reviewScreen, needs: ["review"] },
  rights: { build: rightsScreen, needs: ["erase", "reidentify", "audit"], ofRecord: true },
  audit: { build: auditScreen, needs: ["audit"], wholeStore: true },
  evidence: { build: evidenceScreen, needs: ["audit"], also: "cohort", wholeStore: true },
};

export function brand(tag) {
  return el(`${tag}.brand`, {}, el("img", { src: "console/icon.svg", alt: "" }), "Paravent");
}

export function showShell() {
  const main = el("main");
  const sidebar = menu(() => [...built.values()].some(holdsUnsaved));
  const heading = el("div.title");
  const top = el("div.top");
  const built = new Map();
  const ofRecord = () => [...built].filter(([name]) => SCREENS[name].ofRecord);

  function open() {
    const allowed = Object.keys(SCREENS).filter((name) => !barrier(name));
    const name = allowed.find((each) => `#${each}` === location.hash) ?? allowed[0];
    sidebar.select(name);
    if (!name) return fill(main, empty("console.nothing"));
    if (built.has(name)) built.get(name).dispatchEvent(new Event("shown"));
    else built.set(name, SCREENS[name].build());
    fill(heading, word(`${name}.title`, "h1", { tabindex: -1 }), word(`${name}.lead`, "p.lead"));
    fill(main, SCREENS[name].ofRecord && fill(top, banner()), el(`div.page.${name}-page`, {}, heading, built.get(name)));
    translate(); // The language may have changed while this screen was away.
    document.title = `Paravent · ${say(`${name}.title`)}`;
    scrollTo(0, 0);
    heading.firstChild.focus({ preventScroll: true });
  }

  beforeLeavingRecord(() => !ofRecord().some(([, screen]) => holdsUnsaved(screen)) || confirmed("unsaved"));
  records.addEventListener("changed", () => {
    for (const [name, screen] of ofRecord()) {
      screen.dispatchEvent(new Event("discarded"));
      built.delete(name);
    }
    open();
  });
  records.addEventListener("updated", () => {
    const hadFocus = top.contains(document.activeElement);
    fill(top, banner());
    if (hadFocus) top.querySelector("button:enabled").focus();
    for (const [, screen] of ofRecord()) screen.dispatchEvent(new Event("updated"));
  });
  setInterval(endEmergency, 1000);
  document.addEventListener("leaving", () => built.clear());
  addEventListener("beforeunload", (event) => [...built.values()].some(holdsUnsaved) && event.preventDefault());
  addEventListener("hashchange", open);
  fill(document.body, el("div.shell", {}, sidebar.element, main));
  open();
}

function endEmergency() {
  if (!closeIfLapsed()) return;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  openDialog("emergency.ended", word("emergency.ended.text", "p"));
}

function barrier(name) {
  const { needs, also, wholeStore } = SCREENS[name];
  return lacking(...needs) ?? (also && lacking(also)) ?? (wholeStore && session.limited ? word("lacks.whole_store") : null);
}

function menu(hasUnsaved) {
  const links = Object.keys(SCREENS).map((name) => {
    const reason = barrier(name);
    const state = reason ? { role: "link", "aria-disabled": "true" } : { href: `#${name}`, click: () => unfold(false) };
    return el("a", state, icon(name), el("span", {}, word(`${name}.title`), reason && el("small", {}, reason)));
  });
  const leave = () => attempt(footer, async () => (!hasUnsaved() || (await confirmed("unsaved"))) && signOut());
  const footer = el(
    "div.account",
    {},
    el("p", {}, el("b", {}, session.display_name), word("console.policy", "small", { values: { name: session.policy } })),
    languageSwitch(),
    word("console.api", "a", { href: "docs", target: "_blank" }),
    button("console.leave", leave, "quiet"),
  );
  const unfold = (isOpen) => toggle.setAttribute("aria-expanded", isOpen);
  const click = () => unfold(toggle.ariaExpanded !== "true");
  const toggle = el("button.toggle", { type: "button", click }, icon("menu"), word("console.menu"));
  const element = el("header.sidebar", {}, brand("p"), toggle, labelled("console.menu", el("nav", {}, links)), footer);
  function select(name) {
    for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    unfold(false);
  }
  return { element, select };
}
