// A subject's rights: access, legal holds, erasure, and the receipts.
import { current } from "../patient/current.js";
import { openingCard } from "../patient/opening.js";
import { lacking } from "../session.js";
import { el, fill } from "../ui/dom.js";
import { accessCard } from "./access.js";
import { eraseCard } from "./erase.js";
import { holdsCard } from "./holds.js";
import { issuedCard, receiptsCard } from "./receipts.js";

export function rightsScreen() {
  const issued = el("div.stack");
  const receipts = el("div.stack");
  const screen = el("div.stack");
  function shown() {
    fill(issued, issuedCard());
    fill(receipts, receiptsCard());
  }
  screen.addEventListener("shown", shown);
  shown();
  if (!current) return fill(screen, issued, el("div.columns.even", {}, openingCard(), !lacking("erase") && holdsCard(null)), receipts);
  const { subject } = current;
  const others = el("div.stack", {}, accessCard(subject), holdsCard(subject));
  return fill(screen, el("div.columns", {}, others, eraseCard(subject, screen)), issued, receipts);
}
