// Adding files. They go one at a time, so that a bad one stops no other.
import { api, Failure, formData } from "../api.js";
import { current, refreshRecord } from "../patient/current.js";
import { lacking } from "../session.js";
import { el, fill, markUnsaved } from "../ui/dom.js";
import { dropzone } from "../ui/dropzone.js";
import { actions, attempt, button, unless } from "../ui/forms.js";
import { cause, labelled, word } from "../ui/language.js";
import { readerNotes } from "../ui/notes.js";
import { card } from "../ui/parts.js";

const POLL_MS = 400;
const BADGES = { indexed: "badge.good", quarantined: "badge.warn", rejected: "badge.bad" };

export function uploadCard(screen) {
  const queue = [];
  const list = el("ul.uploads");
  const bar = labelled("upload.progress", el("progress"));
  const count = el("small", { role: "status" });
  const stop = button("upload.stop", () => stopping.abort(), "quiet");
  const progress = el("div.stack.tight", { hidden: true }, bar, actions(count, stop));
  let stopping = new AbortController();
  screen.addEventListener("discarded", () => stopping.abort());

  function take(files) {
    const isIdle = !queue.length;
    if (isIdle) fill(list);
    for (const file of files) {
      const item = el("li");
      // The second would replace the first.
      const isTwin = queue.some((each) => each.file.name === file.name);
      list.append(report(item, file, isTwin ? [{ status: "rejected", code: "same_name" }] : [{ status: "waiting" }]));
      if (!isTwin) queue.push({ file, item });
    }
    if (isIdle) attempt(element, run);
  }

  async function run() {
    const [fields, subject] = [owner(), current?.subject.id];
    let isStored = false;
    stopping = new AbortController();
    markUnsaved(list, true);
    progress.hidden = stop.hidden = false;
    // Files dropped meanwhile join the queue.
    for (const [place, { file, item }] of queue.entries()) {
      advance(place);
      report(item, file, [{ status: "running" }]);
      const results = await ingest(file, fields, stopping.signal, (share) => (bar.value = place + share));
      isStored ||= results.some(({ status }) => !["rejected", "cancelled"].includes(status));
      report(item, file, results);
    }
    advance(queue.length);
    queue.length = 0;
    stop.hidden = true;
    markUnsaved(list, false);
    element.ariaBusy = "false"; // More files may come while the record is read again.
    if (isStored && subject && subject === current?.subject.id) await refreshRecord();
  }

  function advance(finished) {
    Object.assign(bar, { max: queue.length, value: finished });
    fill(count, word("upload.count", "span", { values: { n: finished, total: queue.length } }));
  }

  const zone = el("div.stack.tight", {}, dropzone("upload.drop", take, { multiple: true }));
  const hint = word(current ? "upload.hint" : "upload.unowned", "small");
  const element = card("upload.title", unless(lacking("ingest"), zone), hint, progress, list);
  return element;
}

function owner() {
  if (!current) return {};
  const { id, ...details } = current.subject;
  return current.isNew ? { subject: id, ...details } : { subject: id };
}

async function ingest(file, fields, signal, advanced) {
  if (signal.aborted) return [{ status: "cancelled" }];
  try {
    // A folder, or a file that has gone, would look like a network failure.
    await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Failure("file_inaccessible")));
    let job = await api("files", formData({ ...fields, wait: false, files: file }));
    while (["queued", "running"].includes(job.state)) {
      if (job.current?.total) advanced(job.current.done / job.current.total);
      if (signal.aborted) await api(`jobs/${job.id}`, undefined, { method: "DELETE" });
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = await api(`jobs/${job.id}`);
    }
    if (job.state === "failed") throw new Failure(job.error_code);
    return job.results.length ? job.results : [{ status: "cancelled" }];
  } catch (error) {
    return [{ status: "rejected", code: error.cause }];
  }
}

function report(item, file, results) {
  const outcome = ({ status, code, coded_notes }) => [
    word(`status.${status}`, `span.${BADGES[status] ?? "badge"}`),
    code && cause(code, "small"),
    readerNotes(coded_notes),
  ];
  return fill(item, el("b", {}, file.name), results.map(outcome));
}
