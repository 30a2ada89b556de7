// A record: its documents in time, adding more, and changing it.
import { current } from "../patient/current.js";
import { openingCard } from "../patient/opening.js";
import { lacking } from "../session.js";
import { el, fill } from "../ui/dom.js";
import { card, done, empty, show } from "../ui/parts.js";
import { managing } from "./changes.js";
import { timeline } from "./timeline.js";
import { uploadCard } from "./upload.js";

export function recordScreen() {
  const screen = el("div.columns.wide-first");
  const upload = uploadCard(screen);
  if (!current) return fill(screen, openingCard({ mayCreate: true }), upload);

  const [outcome, documents, manage] = [el("div.stack"), el("div"), el("div.stack")];
  const report = (key, ...more) => show(outcome, [done(key), more]);
  function paint() {
    if (current.documents?.length) fill(documents, timeline(current, report));
    else fill(documents, current.documents || current.isNew ? empty("record.empty") : el("p.empty", {}, lacking("find")));
    fill(manage, !current.isNew && managing(current, report));
  }
  screen.addEventListener("updated", paint);
  paint();
  return fill(screen, el("div.stack", {}, outcome, card("record.documents", documents)), el("div.stack", {}, upload, manage));
}
