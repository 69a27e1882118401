// Which of the things that touch the paper is drawing. A resting palm or thumb is not.

import {element, outline} from "./ink.js";

const STILL = {mouse: 4, pen: 4, touch: 6};  // pixels
const PALM = 80;  // pixels across
const TAP = 400, PEN_NEAR = 1000;  // milliseconds

export class Pointers {
  #down = new Map();
  #lastPen = -Infinity;

  // `onStroke` gets a stroke in the paper's coordinates, what drew it, and whether it was only a tap.
  constructor(svg, onStroke) {
    this.svg = svg;
    this.onStroke = onStroke;
    svg.onpointerdown = (event) => this.#land(event);
    svg.onpointermove = (event) => this.#move(event);
    svg.onpointerup = svg.onpointercancel = (event) => this.#lift(event);
    // Or the browser takes a quick stroke for a fling, and the next tap anywhere only stops that.
    svg.addEventListener("touchstart", (event) => event.preventDefault(), {passive: false});
  }

  place({clientX, clientY}) {
    const {x, y} = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [x, y];
  }

  #land(event) {
    const kind = event.pointerType || "mouse";
    if (event.button) return;
    if (kind === "touch") {
      const isBusy = [...this.#down.values()].some((other) => other.hasMoved || other.kind !== "touch");
      if (isBusy || isPalm(event) || event.timeStamp - this.#lastPen < PEN_NEAR) return;
    } else {
      [...this.#down.keys()].forEach((id) => this.#drop(id));
    }
    document.activeElement.blur();
    const path = this.svg.appendChild(element("path"));
    this.#down.set(event.pointerId, {kind, path, first: event, stroke: [[], [], []], hasMoved: false});
    this.#add(event.pointerId, [event]);
    if (event.isTrusted) this.svg.setPointerCapture(event.pointerId);
  }

  #move(event) {
    if (event.pointerType === "pen") this.#lastPen = event.timeStamp;
    if (!this.#down.has(event.pointerId)) return;
    if (isPalm(event)) return this.#drop(event.pointerId);  // it lands small, and spreads
    const between = event.getCoalescedEvents?.() ?? [];
    this.#add(event.pointerId, between.length ? between : [event]);
  }

  #add(id, events) {
    const own = this.#down.get(id);
    for (const event of events) {
      [...this.place(event), event.timeStamp].forEach((value, i) => own.stroke[i].push(value));
      own.hasMoved ||= Math.hypot(event.clientX - own.first.clientX, event.clientY - own.first.clientY) >= STILL[own.kind];
    }
    if (own.hasMoved) [...this.#down.keys()].filter((other) => other !== id).forEach((other) => this.#drop(other));
    if (own.hasMoved || own.kind !== "touch") own.path.setAttribute("d", outline(own.stroke));
  }

  #lift(event) {
    const own = this.#down.get(event.pointerId);
    if (!own) return;
    this.#drop(event.pointerId);
    const rested = own.kind === "touch" && !own.hasMoved && event.timeStamp - own.first.timeStamp > TAP;
    if (event.type === "pointerup" && !rested) this.onStroke(own.stroke, own.kind, !own.hasMoved);
  }

  #drop(id) {
    this.#down.get(id).path.remove();
    this.#down.delete(id);
  }
}

const isPalm = (event) => event.pointerType === "touch" && Math.max(event.width, event.height) > PALM;
