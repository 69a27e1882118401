// A tab's Save button, and the list of what it has saved.

import {ask, latest, say} from "./api.js";
import {make} from "./dom.js";
import {thumbnail} from "./ink.js";

const AT_ONCE = 12, MOST = 1000;

export class Saved {
  #count;
  #shown = AT_ONCE;
  #deleted = new Map();  // by id, since the page was opened

  // `field` names what is said of the ink, if anything is. `onCount` hears how many there are.
  constructor(panel, kind, field, onCount = () => {}) {
    Object.assign(this, {panel, kind, field, onCount});
    this.list = latest("list", (answer) => this.#show(answer));
  }

  // The button rests meanwhile. `gather` may wait for something, and gives the fields or nothing.
  async save(gather) {
    const button = this.panel.querySelector(".save");
    button.disabled = true;
    try {
      const fields = await gather();
      if (!fields) return null;
      await ask("save", fields);
      say("Saved.");
      this.refresh();
      return fields;
    } finally {
      button.disabled = false;
    }
  }

  refresh() {
    return this.list({kind: this.kind, n: this.#shown});
  }

  update(about, isBack) {
    if (isBack || about.saved[this.kind] !== this.#count) this.refresh();
  }

  #show({items, saved}) {
    this.onCount((this.#count = saved[this.kind]));
    for (const {id} of items) this.#deleted.delete(id);
    const rows = [...items, ...this.#deleted.values()].sort((a, b) => (a.id < b.id ? 1 : -1)).map((item) => this.#row(item));
    const more = make("button", {className: "quiet", hidden: items.length >= Math.min(this.#count, MOST)}, "More");
    more.onclick = () => {
      this.#shown = Math.min(4 * this.#shown, MOST);
      this.refresh();
    };
    const heading = make("h2", {}, `${this.#count} saved`);
    this.panel.querySelector(".saved").replaceChildren(heading, make("ul", {}, ...rows), more);
  }

  #row(item) {
    const which = {kind: this.kind, id: item.id}, isDeleted = this.#deleted.has(item.id);
    const button = make("button", {className: "quiet"}, isDeleted ? "Undo" : "Delete");
    button.onclick = async ({detail: clicks}) => {
      if (clicks > 1) return;  // a double click would undo itself
      await ask(isDeleted ? "restore" : "delete", which);
      if (!isDeleted) this.#deleted.set(item.id, item);
      await this.refresh();
    };
    if (isDeleted || item.error) return make("li", {}, isDeleted ? "Deleted." : item.error, button);
    const row = make("li", {}, thumbnail(item.drawing, this.kind === "lines" ? 480 : 100));
    if (this.field) {
      const input = make("input", {value: item[this.field] ?? "", ariaLabel: "Mend what it is saved as", maxLength: 500});
      input.onchange = () => ask("amend", {...which, [this.field]: input.value}).then(() => say("Mended."));
      row.append(input);
    }
    row.append(button);
    return row;
  }
}
