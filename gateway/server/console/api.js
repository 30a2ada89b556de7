// Calls to the server. The sign-in is a cookie that no script can read.

let csrf = "";
let serverAhead = 0;

/** Tells of a sign-in that the server no longer accepts, with an "ended" event. */
export const connection = new EventTarget();

/** A failure, named by a stable cause that words/causes.json puts into the user's language. */
export class Failure extends Error {
  constructor(cause, reply = {}) {
    super(cause, { cause });
    this.reply = reply;
  }
}

export function protectWith(token) {
  csrf = token;
}

/** Gives the time by the server's clock, since a ward's computer may have another. */
export function serverNow() {
  return Date.now() + serverAhead;
}

export async function send(path, body, { method = body ? "POST" : "GET", signal, key } = {}) {
  const isJson = body && !(body instanceof FormData);
  const headers = { "X-CSRF-Token": csrf, ...(isJson && { "Content-Type": "application/json" }) };
  if (key) headers.Authorization = `Bearer ${key}`;
  const response = await fetch(path, { method, headers, signal, body: isJson ? asJson(body) : body }).catch(cut);
  if (response.headers.has("Date")) serverAhead = Date.parse(response.headers.get("Date")) - Date.now();
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  // A proxy's refusal has no cause of ours.
  const cause = reply.error?.cause ?? (response.status === 413 ? "too_large" : "unavailable");
  if (response.status === 401) connection.dispatchEvent(new CustomEvent("ended", { detail: cause }));
  throw new Failure(cause, reply);
}

export async function api(path, body, options) {
  const response = await send(`api/v1/${path}`, body, options);
  const isJson = response.status !== 204 && response.headers.get("Content-Type")?.startsWith("application/json");
  return (isJson ? response.json() : response.text()).catch(cut);
}

/** Yields each server-sent event. A stream that stops before its end is a failure. */
export async function* events(path, body, signal) {
  const reader = (await send(path, body, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (;;) {
    const { value, done } = await reader.read().catch(cut);
    if (done) throw new Failure("network");
    const blocks = (unread + value).split("\n\n");
    unread = blocks.pop();
    for (const data of blocks.filter((block) => block.startsWith("data: ")).map((block) => block.slice(6))) {
      if (data === "[DONE]") return;
      const event = JSON.parse(data);
      if (event.error) throw new Failure(event.error.cause);
      yield event;
    }
  }
}

export function formData(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value != null) data.append(name, value);
  return data;
}

function asJson(body) {
  return JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
}

function cut(error) {
  throw new Failure(error.name === "AbortError" ? "stopped" : "network");
}
