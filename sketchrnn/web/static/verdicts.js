// What the user has decided about each drawing, and saving it.

import {ask} from "./api.js";

// A drawing with a `reason` was set aside by `prepare`. A `choice` is the user's, and overrules that.
export const isKept = (drawing) => (drawing.choice ? drawing.choice !== "drop" : !drawing.reason);
export const isStarred = (drawing) => drawing.choice === "star";
export const isSideways = (drawing) => drawing.sideways && !drawing.turns && isKept(drawing);
export const keeping = (drawing) => (drawing.reason ? "keep" : null);
export const dropping = (drawing) => (drawing.reason ? null : "drop");

// A drawing's decisions. All drawings of a page have the same `turns`.
const getState = ({choice, turns}) => ({choice, turns});
const hasState = (drawing, {choice, turns}) => drawing.choice === choice && drawing.turns === turns;

export class Verdicts {
  #history = [];
  #saved = new Map(); // what the disk holds, for drawings whose change is on its way
  #queue = Promise.resolve();

  // `changed` is told which drawings to show again, and `failed` why a change was not saved, or null once one is.
  constructor(changed, failed) {
    Object.assign(this, {changed, failed});
    addEventListener("beforeunload", (event) => this.#saved.size && event.preventDefault());
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  decide(drawings, choose) {
    const changed = drawings.filter((drawing) => drawing.points && choose(drawing) !== drawing.choice);
    this.#record(changed.map((drawing) => [drawing, {choice: choose(drawing)}]));
  }

  // Rotate all `drawings` of one page clockwise by `turnCount` quarter turns.
  turn(drawings, turnCount) {
    if (!drawings.some((drawing) => drawing.points)) return;
    this.#record(drawings.map((drawing) => [drawing, {turns: (drawing.turns + turnCount) % 4}]));
  }

  // Gives a drawing that it changed.
  undo() {
    const changes = this.#history.pop();
    if (changes) this.#apply(changes);
    return changes?.[0][0];
  }

  #record(changes) {
    if (!changes.length) return;
    this.#history.push(changes.map(([drawing]) => [drawing, getState(drawing)]));
    this.#apply(changes);
  }

  #apply(changes) {
    for (const [drawing, state] of changes) {
      if (!this.#saved.has(drawing)) this.#saved.set(drawing, getState(drawing));
      Object.assign(drawing, state);
    }
    this.changed(changes.map(([drawing]) => drawing));
    this.#queue = this.#queue.then(() => this.#save());
  }

  // One request at a time, so that decisions land in order. What cannot be saved is taken back.
  async #save() {
    const sent = [...this.#saved.keys()].map((drawing) => [drawing, getState(drawing)]);
    if (!sent.length) return;
    const choices = {};
    const turns = {};
    for (const [drawing, saved] of this.#saved) {
      if (drawing.choice !== saved.choice) choices[drawing.key] = drawing.choice;
      if (drawing.turns !== saved.turns) turns[drawing.page] = drawing.turns;
    }
    try {
      await ask("decide", {choices, turns});
      for (const [drawing, state] of sent) {
        if (hasState(drawing, state)) this.#saved.delete(drawing);
        else this.#saved.set(drawing, state);
      }
      this.failed(null);
    } catch (error) {
      const unsaved = [...this.#saved];
      for (const [drawing, state] of unsaved) Object.assign(drawing, state);
      this.#saved.clear();
      this.changed(unsaved.map(([drawing]) => drawing));
      this.failed(`Not saved. ${error.message}`);
    }
  }
}
