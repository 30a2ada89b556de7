// The record that is open. It lives in this page's memory alone: no address or storage holds a patient's id.
import { api, serverNow } from "../api.js";
import { may } from "../session.js";

/** Tells of another record with "changed", and of news in the same one with "updated". */
export const records = new EventTarget();

/** Null, or what the server shows of the record, with the `reason` for which real values are displayed. */
export let current = null;

let mayLeave = () => true;

// When each emergency access ends. The server does not tell it again to a user who may not look records up.
const emergencies = new Map();

export function beforeLeavingRecord(ask) {
  mayLeave = ask;
}

export function mayIdentify() {
  return may("find", "erase");
}

/** Opens a record. One that `isNew` exists only once it has been given a document. */
export async function openRecord(subject, known = {}) {
  if (known.emergency_until) emergencies.set(subject.id, known.emergency_until);
  const unshown = { subject, emergency_until: emergencies.get(subject.id), ...known };
  const file = mayIdentify() && !known.isNew ? await api("subjects/show", { subject: subject.id }) : unshown;
  if (await mayLeave()) change(file);
}

export async function closeRecord() {
  if (await mayLeave()) change(null);
}

/** Closes a record that no longer exists, whatever was under way in it. */
export function forgetRecord() {
  change(null);
}

/** Closes the record if its emergency access has run out. Returns whether it did. */
export function closeIfLapsed() {
  if (!current?.emergency_until || Date.parse(current.emergency_until) > serverNow()) return false;
  emergencies.delete(current.subject.id);
  forgetRecord();
  return true;
}

/** Reads the record again. A `reason` shows its real values from now on, and null hides them. */
export async function refreshRecord(reason = current.reason) {
  const asked = current;
  const body = { subject: asked.subject.id, ...restoring({ reason }) };
  const file = mayIdentify() ? await api("subjects/show", body) : { ...asked, isNew: false };
  if (current?.subject.id === asked.subject.id) update({ ...file, reason });
}

/** Gives the fields by which a request asks for real values. */
export function restoring(file = current) {
  return file?.reason ? { reidentify: true, reason: file.reason } : {};
}

function change(file) {
  current = file;
  records.dispatchEvent(new Event("changed"));
}

function update(file) {
  current = file;
  records.dispatchEvent(new Event("updated"));
}
