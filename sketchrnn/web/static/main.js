// Tabs, keys, and keeping up with the server.

import {Away, ask, say} from "./api.js";
import {$} from "./dom.js";
import {drawTab} from "./draw.js";
import {guessTab} from "./guess.js";
import {readTab} from "./read.js";

const TABS = {draw: drawTab, guess: guessTab, read: readTab};
const IDLE = 2000, BUSY = 400, PATIENCE = 5000;  // milliseconds
// For each tab that has been opened, what to call with the server's news, and with whether its old answers are void.
const begun = {};
let about, timer;

async function catchUp() {
  const fresh = await ask("about", null, AbortSignal.timeout(PATIENCE)).catch(() => null);
  const isBack = Boolean(fresh) && (!$("away").hidden || fresh.server !== about?.server);
  $("away").hidden = Boolean(fresh);
  clearTimeout(timer);
  timer = setTimeout(catchUp, !fresh || [fresh.personalising.state, fresh.teaching.state].includes("running") ? BUSY : IDLE);
  if (!fresh) return;
  about = fresh;
  for (const name in begun) begun[name](about, isBack);
  open(location.hash.slice(1));
}

function open(wanted) {
  const chosen = Object.hasOwn(TABS, wanted) ? wanted : "draw";
  if (location.hash !== `#${chosen}`) history.replaceState(null, "", `#${chosen}`);
  for (const name in TABS) {
    $(name).hidden = name !== chosen;
    $(`tab-${name}`).ariaSelected = name === chosen;
  }
  if (about && !begun[chosen]) (begun[chosen] = TABS[chosen]($(chosen), catchUp))(about, true);
}

// No bare letter does anything but type, so someone who forgets to click a field loses nothing.
function press(event) {
  const panel = document.querySelector("section:not([hidden])"), field = panel?.querySelector(".desk input");
  if (!panel || event.isComposing || event.keyCode === 229) return;
  const key = event.key.toLowerCase(), isTyping = event.target.matches("input:not([type]), select");
  let button;
  if ((event.ctrlKey || event.metaKey) && !event.altKey) {
    if (key === "s") button = ".save";
    else if (!event.target.matches("input:not([type])")) button = {z: event.shiftKey ? ".redo" : ".undo", y: ".redo"}[key];
  } else if (key === "enter") {
    if (event.target === field && !event.repeat) button = ".save";
  } else if (!isTyping && field && /^(\S|dead)$/u.test(key)) {
    field.focus();
    field.select();
  } else if (!isTyping && /^[1-9]$/.test(key) && !event.repeat) {
    button = `[data-key="${key}"]`;
  }
  if (!button) return;
  event.preventDefault();
  panel.querySelector(button)?.click();
}

addEventListener("unhandledrejection", ({reason}) => {
  if (reason instanceof Away) $("away").hidden = false;
  say(reason.message);
});
addEventListener("keydown", press);
addEventListener("hashchange", () => open(location.hash.slice(1)));
for (const name in TABS) $(`tab-${name}`).onclick = () => open(name);
catchUp();
