// Calls the endpoints. They all answer {ok, data, error: {kind, message}}.

// A change to the ledger is checked by loading all of it.
const PATIENCE_MS = { GET: 60_000, POST: 600_000 };

export class ApiError extends Error {
  constructor({ message, ...details }) {
    super(message);
    Object.assign(this, details);
  }
}

let isLlmShown = false;

/** While an LLM's answer is shown, every call is about that answer and not the parser's. */
export function setLlmShown(isShown) {
  isLlmShown = isShown;
}

async function call(endpoint, search, options, extraMs = 0) {
  const url = new URL(endpoint, import.meta.url);
  url.search = search;
  if (isLlmShown) url.searchParams.set("llm", "yes");
  let response, text;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(PATIENCE_MS[options.method] + extraMs) });
    text = await response.text();
  } catch {
    const message = "Fava did not answer. Check that it is still running.";
    throw new ApiError({ kind: "unreachable", message });
  }
  const body = await new Response(text).json().catch(() => null);
  if (body?.ok) return body.data;
  const message = `Fava refused the request (${response.status} ${response.statusText}).`;
  throw new ApiError(body?.error ?? { kind: "refused", message });
}

export function get(endpoint, search = "", extraMs = 0) {
  return call(endpoint, search, { method: "GET" }, extraMs);
}

/** About the question in the page's URL. */
export function getWith(endpoint, more) {
  const search = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(more)) if (value != null) search.set(name, value);
  return get(endpoint, String(search));
}

export function post(endpoint, body = {}, search = "") {
  const headers = { "Content-Type": "application/json", "X-Page-Origin": location.origin };
  // Review.js then counts the queue again, for the sidebar.
  const told = () => dispatchEvent(new CustomEvent("beancount-rag:posted", { detail: endpoint }));
  return call(endpoint, search, { method: "POST", headers, body: JSON.stringify(body) }).finally(told);
}
