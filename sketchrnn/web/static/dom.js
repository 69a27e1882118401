// HTML elements. Whatever a user or a model wrote goes in as text.

export const $ = (id) => document.getElementById(id);

export function make(name, properties = {}, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

// Give a picker these [value, text] pairs, and keep its choice if that is among them. One that is open is not disturbed for nothing.
export function fill(picker, pairs, chosen = picker.value) {
  const isSame = pairs.join() === [...picker.options].map(({value, text}) => [value, text]).join();
  if (!isSame) picker.replaceChildren(...pairs.map(([value, text]) => new Option(text, value)));
  const place = Math.max(pairs.findIndex(([value]) => value === chosen), 0);
  if (picker.selectedIndex !== place) picker.selectedIndex = place;
}

// What should outlast a reload. A browser may forbid or run out of storage, and the page works without.
export function remember(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {}
}

export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key)) ?? {};
  } catch {
    return {};
  }
}
