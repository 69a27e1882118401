// Paper with coordinates of its own, so its ink outlasts a resize, a rotation and a reload. Anything can be undone.

import {recall, remember} from "./dom.js";
import {bounds, clipped, holds, union, widened} from "./geometry.js";
import {element, paths} from "./ink.js";
import {Pointers} from "./pointers.js";

export class Pad {
  under = element("g");
  onTap = () => false;  // true if the tap was used up, and is no dot
  view;  // the box that is shown, and can be drawn on
  #home;  // the view when the drawing was begun
  #ink = element("g", {class: "ink"});
  #past = [];
  #future = [];

  constructor(panel, onChange) {
    this.panel = panel;
    this.onChange = onChange;
    this.svg = panel.querySelector(".pad");
    this.svg.append(this.under, this.#ink);
    this.pointers = new Pointers(this.svg, (stroke, kind, isTap) => {
      if (isTap && this.onTap([stroke[0][0], stroke[1][0]], kind)) return;
      const parts = clipped(stroke, this.view);
      if (parts.length) this.set([...this.drawing, ...parts]);
    });
    panel.querySelector(".undo").onclick = () => this.#step(this.#past, this.#future);
    panel.querySelector(".redo").onclick = () => this.#step(this.#future, this.#past);
    panel.querySelector(".clear").onclick = () => this.drawing.length && this.set([]);
    ({drawing: this.drawing = [], home: this.#home} = recall(`${panel.id} ink`));
    this.#fit();
    this.#show();
    new ResizeObserver(() => this.#fit()).observe(this.svg.parentElement);
  }

  get fields() {
    return this.drawing.length ? {drawing: this.drawing} : null;
  }

  // In the paper's units.
  get pixel() {
    return (this.view[2] - this.view[0]) / this.svg.parentElement.clientWidth;
  }

  set(drawing) {
    this.#future = [];
    this.#step([drawing], this.#past);
  }

  #step(from, to) {
    if (!from.length) return;
    to.push(this.drawing);
    this.drawing = from.pop();
    if (!this.drawing.length || !holds(this.view, bounds(this.drawing))) this.#fit();
    this.#show();
    this.onChange();
  }

  #show() {
    this.#ink.replaceChildren(...paths(this.drawing));
    this.panel.querySelector(".undo").disabled = !this.#past.length;
    this.panel.querySelector(".redo").disabled = !this.#future.length;
    remember(`${this.panel.id} ink`, {drawing: this.drawing, home: this.#home});
  }

  #fit() {
    const {width, height} = this.svg.getBoundingClientRect();
    if (!width || !height) return;
    if (!this.drawing.length) this.#home = [0, 0, width, height];
    const [left, top, right, bottom] = (this.view = widened(union(this.#home, bounds(this.drawing)), width / height));
    this.svg.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
  }
}
