// The credential lives in this variable alone: closing or reloading the page signs out.
let credential = "";

export function signIn(token) {
  credential = token.trim();
}

export class Failure extends Error {
  constructor(code, message = "") {
    super(message);
    this.code = code;
  }
}

export async function api(path, body, method = body ? "POST" : "GET") {
  if (!/^[\x21-\x7e]+$/.test(credential)) throw new Failure("invalid_api_key");
  const headers = { Authorization: `Bearer ${credential}`, "Content-Type": "application/json" };
  const response = await fetch(`api/v1/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Failure("network");
  });
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const content = isJson && response.status !== 204 ? await response.json() : await response.text();
  if (response.status === 401) throw new Failure("invalid_api_key");
  if (!response.ok) throw new Failure(content.error?.code ?? "unavailable", content.error?.message);
  return content;
}
