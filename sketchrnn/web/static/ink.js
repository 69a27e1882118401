// Drawings as SVG. A drawing is [[xs, ys], ...] or [[xs, ys, times], ...], as the server takes it.

import {bounds} from "./geometry.js";

export function element(name, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

// The last step makes a lone point show as a dot.
export const outline = ([xs, ys]) => `M${xs.map((x, i) => `${x} ${ys[i]}`).join("L")}h.01`;

export const paths = (drawing, attributes) => drawing.map((stroke) => element("path", {d: outline(stroke), ...attributes}));

// A function that moves any strokes as it moves `drawing` into the middle of a box.
export function fitting(drawing, width, height, margin) {
  const [left, top, right, bottom] = bounds(drawing);
  const shrink = Math.max((right - left) / (width - 2 * margin), (bottom - top) / (height - 2 * margin)) || 1;
  return (strokes) => strokes.map(([xs, ys]) => [
    xs.map((x) => (x - (left + right) / 2) / shrink + width / 2),
    ys.map((y) => (y - (top + bottom) / 2) / shrink + height / 2),
  ]);
}

export const thumbnail = (drawing, width = 100) =>
  element("svg", {viewBox: `0 0 ${width} 100`}, ...paths(fitting(drawing, width, 100, 10)(drawing)));

// Draw paths one after another, at a pen's steady pace.
export function play(strokes, milliseconds) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const lengths = strokes.map((path) => path.getTotalLength() + 1);
  const pace = milliseconds / lengths.reduce((a, b) => a + b, 0);
  let delay = 0;
  strokes.forEach((path, i) => {
    const dashes = `${lengths[i]} ${2 * lengths[i]}`;
    const frames = {strokeDasharray: [dashes, dashes], strokeDashoffset: [lengths[i] + 1, 0]};
    path.animate(frames, {delay, duration: lengths[i] * pace, fill: "backwards"});
    delay += lengths[i] * pace;
  });
}
