// The Guess tab, and its game.

import {ask, latest, say} from "./api.js";
import {$, make, recall, remember} from "./dom.js";
import {Pad} from "./pad.js";
import {Saved} from "./saved.js";

function row({label, probability}) {
  const bar = make("i");
  bar.style.width = `${100 * probability}%`;
  return make("li", {}, make("span", {}, label), make("data", {value: probability}, `${Math.round(100 * probability)}%`), bar);
}

function outcome({state, error, taught, too_few: few}, wasRunning, fewest) {
  if (state === "running") return "Learning. You can go on doodling.";
  if (state === "idle") return wasRunning ? "Teaching stopped with the server. Start it again." : "";
  if (state === "failed") return error;
  return `It now knows: ${taught.join(", ")}.` + (few.length ? ` It needs ${fewest} doodles of: ${few.join(", ")}.` : "");
}

export function guessTab(panel, catchUp) {
  let wasRunning = false;
  let labels = [], {wanted} = recall("guess");
  const saved = new Saved(panel, "doodles", "word");
  const guess = latest("guess", (answer) => {
    $("guesses").replaceChildren(...(answer?.guesses ?? []).map(row));
    showRound(Boolean(wanted) && answer?.guesses[0].label === wanted);
  });
  const pad = new Pad(panel, () => guess(pad.fields));

  function showRound(isWon) {
    $("round").textContent = isWon ? `Yes, ${wanted}!` : wanted ? `Draw: ${wanted}` : "It might be";
    $("play").textContent = isWon ? "Next" : wanted ? "Skip" : "Play";
  }

  $("play").onclick = () => {
    const others = labels.filter((label) => label !== wanted);
    $("word").value = wanted = others[Math.floor(Math.random() * others.length)];
    remember("guess", {word: wanted, wanted});
    if (pad.fields) pad.set([]);
    showRound(false);
  };
  $("word").value = recall("guess").word ?? "";
  $("word").oninput = () => {
    wanted = null;  // naming it something else ends the game
    remember("guess", {word: $("word").value});
    showRound(false);
  };
  panel.querySelector(".save").onclick = () => saved.save(() =>
    pad.fields && $("word").value.trim() ? {...pad.fields, word: $("word").value} : say("Doodle, and say what it is."));

  $("teach").onclick = () => ask("teach", {}).then(catchUp, (error) => say(error.message));

  return (about, isBack) => {
    saved.update(about, isBack);
    const {state} = about.teaching, hasLearned = wasRunning && state === "done";
    wasRunning = state === "running" || (wasRunning && state === "idle");
    $("teach").disabled = state === "running";
    const text = outcome(about.teaching, wasRunning, about.guess.fewest_doodles);
    if ($("taught").textContent !== text) $("taught").textContent = text;
    if (!isBack && !hasLearned && labels.join() === about.guess.labels.join()) return;
    labels = about.guess.labels;
    $("known").textContent = labels.join(", ");
    if (!labels.includes(wanted)) wanted = null;
    guess(pad.fields);
  };
}
