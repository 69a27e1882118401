// The Draw tab: ways to finish what is on the paper, and a gallery of fresh samples.

import {ask, latest, say} from "./api.js";
import {$, fill, make, recall, remember} from "./dom.js";
import {bounds, distance} from "./geometry.js";
import {element, fitting, paths, play, thumbnail} from "./ink.js";
import {Pad} from "./pad.js";
import {Saved} from "./saved.js";

const REACH = 6, DOT = 8;  // pixels

// A continuation that begins where the pen stopped is the same stroke, so that a plotter does not lift there.
function extended(drawing, ending) {
  const last = drawing.at(-1), [first, ...rest] = ending;
  if ([0, 1].some((axis) => Math.abs(last[axis].at(-1) - first[axis][0]) > 0.01)) return [...drawing, ...ending];
  return [...drawing.slice(0, -1), [0, 1].map((axis) => [...last[axis], ...first[axis].slice(1)]), ...rest];
}

export function drawTab(panel) {
  let endings = [], settingsFor;
  const finished = new WeakSet();  // the drawings that the model itself took to their end
  const saved = new Saved(panel, "drawings");
  const isHidden = () => $("hide").ariaPressed === "true";
  const isToEnd = () => $("length").value === $("length").max;
  const options = () => ({
    model: $("model").value, label: $("label").value, temperature: +$("temperature").value,
    seed: Math.floor(Math.random() * 2 ** 31),
  });

  const complete = latest("complete", offer);
  const pad = new Pad(panel, suggest);

  function suggest() {
    const [left, top, right, bottom] = pad.view, length = isToEnd() ? null : +$("length").value;
    const fields = {...pad.fields, ...options(), length, paper: [left, top, right - left, bottom - top]};
    complete(pad.fields && !finished.has(pad.drawing) ? fields : null);
    offer(finished.has(pad.drawing) ? {finished: true} : null);
  }

  function finish(drawing) {
    finished.add(drawing);
    pad.set(drawing);
  }

  function offer(answer) {
    endings = answer?.continuations ?? [];
    showGhosts();
    $("choices").replaceChildren(...endings.map((ending, i) => choice(ending, answer.labels[i], answer.whole[i], i)));
    if (answer && !endings.length) {
      $("choices").append(make("p", {}, answer.finished ? "It looks finished." : "There is no room to go on."));
    }
    const [best] = answer?.guesses ?? [];
    if (answer?.guesses || !pad.fields) nameGuess(best ? `${best.label}? ${Math.round(100 * best.probability)}%` : "anything");
  }

  function nameGuess(text) {
    if ($("label").options.length) $("label").options[0].text = text;
  }

  function showGhosts() {
    const shown = isHidden() ? [] : endings;
    pad.under.replaceChildren(...shown.map((ending, i) => element("g", {class: `ghost c${i}`}, ...paths(ending))));
  }

  function choice(ending, label, isWhole, i) {
    const fit = fitting([...pad.drawing, ...ending], 100, 100, 10);
    const picture = element("svg", {viewBox: "0 0 100 100"}, ...paths(fit(ending), {class: `c${i}`}), ...paths(fit(pad.drawing)));
    const button = make("button", {ariaLabel: `Continuation ${i + 1}`}, picture, make("small", {}, label ?? ""));
    button.dataset.key = i + 1;
    button.onclick = () => (isToEnd() && isWhole ? finish(extended(pad.drawing, ending)) : pad.set(extended(pad.drawing, ending)));
    button.onpointerenter = () => light(i);
    button.onpointerleave = () => light(-1);
    return button;
  }

  const light = (lit) => [...pad.under.children].forEach((ghost, i) => ghost.classList.toggle("lit", i === lit));

  // Only a mouse shows which offer it is on before it lands, and someone who has just made a dot is making another.
  function offerAt(point, kind) {
    const [left, top, right, bottom] = bounds(pad.drawing.slice(-1));
    if (kind !== "mouse" || isHidden() || Math.max(right - left, bottom - top) < DOT * pad.pixel) return -1;
    const gaps = endings.map((ending) => distance(point, ending)), nearest = Math.min(...gaps);
    return nearest <= REACH * pad.pixel ? gaps.indexOf(nearest) : -1;
  }

  pad.svg.addEventListener("pointermove", (event) => light(event.buttons ? -1 : offerAt(pad.pointers.place(event), event.pointerType)));
  pad.onTap = (point, kind) => {
    const button = $("choices").children[offerAt(point, kind)];
    button?.click();
    return Boolean(button);
  };

  function centred(drawing) {
    const [left, top, right, bottom] = pad.view, [width, height] = [right - left, bottom - top];
    const placed = fitting(drawing, width, height, Math.min(width, height) / 6)(drawing);
    return placed.map(([xs, ys]) => [xs.map((x) => x + left), ys.map((y) => y + top)]);
  }

  const sample = latest("sample", ({drawings}) => {
    $("gallery").replaceChildren(...drawings.filter((drawing) => drawing.length).map((drawing) =>
      make("button", {ariaLabel: "Put this sample on the paper", onclick: () => finish(centred(drawing))}, thumbnail(drawing))));
    for (const picture of $("gallery").children) play([...picture.querySelectorAll("path")], 2500);
  });
  const refresh = () => sample({...options(), n: 6});

  const describe = latest("drawer", ({labels, longest, temperature}) => {
    fill($("label"), [["", "anything"], ...labels.map((label) => [label, label])]);
    $("label").disabled = !labels.length;
    if (settingsFor !== $("model").value) {
      $("length").max = Math.min(5 * Math.ceil(longest / 5) + 5, 2000);
      [$("length").value, $("temperature").value, settingsFor] = [$("length").max, temperature, $("model").value];
    }
    showSliders();
    suggest();
    refresh();
  });

  function showSliders() {
    $("temperature").previousElementSibling.value = $("temperature").value;
    $("length").previousElementSibling.value = isToEnd() ? "to the end" : $("length").value;
  }

  $("temperature").oninput = $("length").oninput = showSliders;
  $("again").onclick = $("length").onchange = suggest;
  $("temperature").onchange = $("label").onchange = () => {
    suggest();
    refresh();
  };
  $("model").onchange = () => {
    remember("draw", {model: $("model").value});
    describe({model: $("model").value});
  };
  $("fresh").onclick = refresh;
  $("hide").onclick = () => {
    $("hide").ariaPressed = !isHidden();
    showGhosts();
  };
  panel.querySelector(".save").onclick = () => saved.save(() => pad.fields ?? say("Draw something first."));
  $("download").onclick = async () => {
    if (!pad.fields) return say("Draw something first.");
    const href = URL.createObjectURL(new Blob([(await ask("svg", pad.fields)).svg], {type: "image/svg+xml"}));
    make("a", {href, download: "drawing.svg"}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };

  // A server that is started with another model means that one.
  let {first} = recall("default");
  return (about, isBack) => {
    const {models} = about.draw, before = $("model").value;
    if (first !== models[0]) remember("draw", {});
    remember("default", {first: (first = models[0])});
    fill($("model"), models.map((name) => [name, name]), recall("draw").model ?? first);
    if (isBack || $("model").value !== before) describe({model: $("model").value});
    saved.update(about, isBack);
  };
}
