// The review page: which drawings are listed, in what order, which is chosen, and what keys and buttons do.

import {ask} from "./api.js";
import {getDrawingUrl, newCard, showPage, updateCard, why} from "./cards.js";
import {Verdicts, dropping, isKept, isSideways, isStarred, keeping} from "./verdicts.js";

const BATCH = 120; // cards that are added as the end of the list comes near
const $ = (id) => document.getElementById(id);
const complain = (text) => ($("trouble").textContent = text ?? "");
addEventListener("unhandledrejection", (event) => complain(event.reason.message));

const {name, drawings, turns} = await ask("drawings");
for (const drawing of drawings) drawing.turns = turns[drawing.page] ?? 0;
const byKey = new Map(drawings.map((drawing) => [drawing.key, drawing]));
const pages = Map.groupBy(drawings, (drawing) => drawing.page);
const byName = new Intl.Collator(undefined, {numeric: true}).compare;
const cards = new Map();
const verdicts = new Verdicts(refresh, complain);
let sorted = drawings;
let listed = []; // a card stays in its place when it is decided on, so that nothing moves under the hand
let chosen = null;
let sortings = 0;

const reasons = [...new Set(drawings.map((drawing) => drawing.reason).filter(Boolean))];
const views = [
  ["Kept", isKept],
  ["Set aside", (drawing) => !isKept(drawing)],
  ...reasons.map((reason) => [`– ${reason}`, (drawing) => drawing.reason === reason]),
  ["– dropped by you", (drawing) => drawing.choice === "drop"],
  ["Starred", isStarred],
  ["Possibly sideways", isSideways],
  ["All", () => true],
];

const orders = {
  page: () => drawings.toSorted((a, b) => byName(a.source, b.source)),
  short: () => drawings.toSorted((a, b) => a.points - b.points),
  long: () => drawings.toSorted((a, b) => b.points - a.points),
  odd: () => ranked({}),
  like: () => ranked({like: (chosen ?? drawings[0]).key}),
};

async function ranked(fields) {
  $("more").textContent = "Sorting…";
  return (await ask("ranking", fields)).keys.map((key) => byKey.get(key)).filter(Boolean);
}

async function sort(order) {
  $("order").value = order;
  const call = ++sortings;
  const result = await orders[order]();
  if (call !== sortings) return; // another was asked for meanwhile
  sorted = result;
  list();
}

function list() {
  listed = sorted.filter(views[$("show").selectedIndex][1]);
  cards.clear();
  $("cards").replaceChildren();
  $("scroller").scrollTop = 0;
  extend();
  choose(listed[0]);
}

function extend() {
  for (const drawing of listed.slice(cards.size, cards.size + BATCH)) {
    cards.set(drawing, $("cards").appendChild(newCard(drawing)));
  }
  $("more").textContent = cards.size < listed.length ? "…" : listed.length ? "That is all." : "There are none.";
  nearEnd.unobserve($("more")); // observing afresh reports it again if it is still near
  if (cards.size < listed.length) nearEnd.observe($("more"));
}

const nearEnd = new IntersectionObserver(([end]) => end.isIntersecting && extend(), {root: $("scroller"), rootMargin: "1500px"});

function choose(drawing) {
  cards.get(chosen)?.removeAttribute("aria-current");
  chosen = drawing;
  cards.get(chosen)?.setAttribute("aria-current", "true");
  cards.get(chosen)?.scrollIntoView({block: "nearest"});
  describe();
}

function move(by) {
  const place = Math.min(Math.max(listed.indexOf(chosen) + by, 0), listed.length - 1);
  if (place >= cards.size) extend();
  choose(listed[place]);
}

function describe() {
  $("chosen").hidden = !chosen;
  if (!chosen) return;
  $("about").textContent = chosen.problem ?? `${chosen.source}\n${chosen.points} points, ${why(chosen) ?? "kept"}`;
  $("large").hidden = Boolean(chosen.problem);
  if (!chosen.problem) $("large").src = getDrawingUrl(chosen);
  $("drop").textContent = isKept(chosen) ? "Drop" : "Restore";
  $("star").textContent = isStarred(chosen) ? "Unstar" : "Star";
  $("drop").disabled = $("star").disabled = !chosen.points;
  showPage($("page"), chosen, pages.get(chosen.page), choose);
}

function refresh(changed) {
  for (const drawing of changed.filter((each) => cards.has(each))) updateCard(cards.get(drawing), drawing);
  const count = (test) => drawings.filter(test).length.toLocaleString("en");
  views.forEach(([title, test], index) => ($("show").options[index].text = `${title} (${count(test)})`));
  $("tally").textContent = `${count(isKept)} kept, ${count(isStarred)} starred, ${count((each) => !isKept(each))} set aside`;
  $("undo").disabled = !verdicts.canUndo;
  describe();
}

const restoring = (drawing) => (isKept(drawing) ? drawing.choice : keeping(drawing));
const actions = {
  drop: () => verdicts.decide([chosen], isKept(chosen) ? dropping : keeping),
  restore: () => verdicts.decide([chosen], restoring),
  star: () => verdicts.decide([chosen], isStarred(chosen) ? keeping : () => "star"),
  like: () => sort("like"),
  "drop-page": () => verdicts.decide(pages.get(chosen.page), dropping),
  "keep-page": () => verdicts.decide(pages.get(chosen.page), restoring),
  "star-page": () => {
    const kept = pages.get(chosen.page).filter(isKept);
    verdicts.decide(kept, kept.every(isStarred) ? keeping : () => "star");
  },
  "turn-right": () => verdicts.turn(pages.get(chosen.page), 1),
  "turn-left": () => verdicts.turn(pages.get(chosen.page), 3),
  undo: () => choose(verdicts.undo() ?? chosen),
};
const keys = {x: "drop", delete: "drop", backspace: "drop", r: "restore", s: "star", l: "like", t: "turn-right", u: "undo"};
const shiftedKeys = {x: "drop-page", r: "keep-page", s: "star-page", t: "turn-left"};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const columns = getComputedStyle($("cards")).gridTemplateColumns.split(" ").length;
  const step = {arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns}[key];
  const commanded = event.ctrlKey || event.metaKey || event.altKey;
  const action = commanded ? key === "z" && !event.shiftKey && "undo" : (event.shiftKey ? shiftedKeys : keys)[key];
  if (event.target.matches("select, input") || !(chosen || action === "undo")) return;
  if (step && !commanded) move(step);
  else if (action) actions[action]();
  else return;
  if (["drop", "restore", "star"].includes(action)) move(1);
  event.preventDefault();
});

$("cards").addEventListener("click", ({target}) => {
  const card = target.closest("li");
  if (!card) return;
  choose(byKey.get(card.dataset.drawing));
  if (target.matches("button")) actions[target.className]();
});
for (const [id, action] of Object.entries(actions)) $(id)?.addEventListener("click", action);
$("show").addEventListener("change", list);
$("order").addEventListener("change", () => sort($("order").value));
$("zoom").addEventListener("input", () => $("cards").style.setProperty("--card", `${$("zoom").value}px`));
document.querySelector("header").addEventListener("change", ({target}) => target.blur()); // so that keys work again

document.title = $("name").textContent = name;
$("show").append(...views.map(() => new Option()));
$("show").selectedIndex = drawings.some(isKept) ? 0 : 1;
refresh([]);
await sort($("order").value); // which may have been chosen while the drawings loaded
