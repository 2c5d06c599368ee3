// Requests to the server.

// Shared by this server's tabs, so that an old tab works again once a restarted server is opened.
localStorage.token = new URLSearchParams(location.search).get("token");

// These two are sent in turn, so one that hangs would stop all saving. Others may take minutes.
const TIMEOUTS_MS = { sheet: 20_000, changes: 20_000 };

/** The reply's data, or null if there is nothing new. A failure says why, as a sentence. */
export async function request(path, query = {}, body = undefined) {
  const address = `api/${path}?${new URLSearchParams({ ...query, token: localStorage.token })}`;
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let response;
  try {
    response = await fetch(address, { ...post, signal: AbortSignal.timeout(TIMEOUTS_MS[path] ?? 600_000) });
  } catch {
    throw new Error("The server does not answer. If it has stopped, run tensormark mark again.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : response.json();
}
