// Talking to the server, and remembering which seat is ours.

/** A refusal throws an Error with the HTTP `status`, which is 0 if the server cannot be reached. */
export async function request(method, path, body, token) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  let response;
  try {
    response = await fetch(`api/${path}`, {
      method,
      headers,
      body: body instanceof Blob ? body : JSON.stringify(body),
    });
  } catch {
    throw Object.assign(new Error("the server cannot be reached"), { status: 0 });
  }
  if (response.status === 204) return null;
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw Object.assign(new Error(answer.error ?? "the server failed"), { status: response.status });
  return answer;
}

export const catalogue = await request("GET", "catalogue");

export const gameOf = (rules) => catalogue.games.find((game) => game.variant === rules.variant);

// Each tab keeps a seat of its own, and a new tab is offered the latest.
export const seatToken = () => sessionStorage.getItem("seat") ?? localStorage.getItem("seat");

export function takeSeat(token) {
  for (const storage of [sessionStorage, localStorage]) storage.setItem("seat", token);
}

export function forgetSeat(token) {
  for (const storage of [sessionStorage, localStorage])
    if (storage.getItem("seat") === token) storage.removeItem("seat");
}

export async function openTable(rules, opponents) {
  const previous = sessionStorage.getItem("seat");
  takeSeat((await request("POST", "tables", { rules, opponents })).token);
  if (previous) await request("DELETE", "seat", undefined, previous);
  go("table");
}

/** An invitation works once, so the seat that it gave is kept for when its link is opened again. */
export async function acceptInvitation(invitation) {
  const key = `invitation ${invitation}`;
  const token = localStorage.getItem(key) ?? (await request("POST", "join", { invitation })).token;
  localStorage.setItem(key, token);
  takeSeat(token);
}

export function download(record) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(record, null, 2)], { type: "application/json" }));
  link.download = "dominoes-record.json";
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Show a screen afresh, even the present one. */
export function go(screen) {
  if (location.hash === `#${screen}`) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = screen;
}
