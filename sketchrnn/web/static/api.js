// Talking to the server.

let fading;

export class Away extends Error {}

export function say(text) {
  const message = document.getElementById("message");
  message.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (message.textContent = ""), 4000);
}

export async function ask(route, fields, signal) {
  const request = fields && {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(fields)};
  const response = await fetch(`api/${route}`, {...request, signal}).catch(() => {
    throw new Away("The server does not answer. Is it still running?");
  });
  const answer = await response.json().catch(() => ({error: "The server failed."}));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// A function that asks `route` and shows only the answer to its latest call. With no fields, it shows nothing.
export function latest(route, show) {
  let calls = 0;
  return async (fields) => {
    const call = ++calls;
    const answer = fields ? await ask(route, fields) : null;
    if (call === calls) show(answer);
  };
}
