// The box for one's own note on an example, with other people's notes above it.

import { fill, h, kbd } from "./dom.js";
import { isComposing } from "./keys.js";
/** @import { Card } from "./types.js" */

export class NoteBox {
  /** @type {Card | null} */
  #card = null;
  #edited = false;

  /** `send(decision)` stores a note; `done()` is called when Enter or Escape ends the typing. */
  constructor(rules, send, done, signal) {
    this.send = send;
    this.others = h(".others");
    this.input = h("textarea.note", { placeholder: `Note: what do you ${rules.hasClips ? "hear" : "see"}?`, "aria-label": "Note", maxlength: rules.noteLength, rows: 3 });
    this.input.oninput = () => (this.#edited = true);
    this.input.onblur = () => this.save();
    this.input.onkeydown = (event) => {
      const ends = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
      if (!ends || isComposing(event)) return;
      event.preventDefault();
      this.save();
      done();
    };
    addEventListener("pagehide", () => this.save(), { signal });
    signal.addEventListener("abort", () => this.save());
    this.node = h(".notes", {}, this.others, h("label.noting", {}, kbd("N"), this.input));
  }

  /** @param {Card | null} card */
  show(card) {
    this.save();
    this.#card = card;
    if (this.input.value !== (card?.note ?? "")) this.input.value = card?.note ?? "";
    const others = card?.other_notes ?? [];
    if (others.length || this.others.firstChild) fill(this.others, others.map(([who, text]) => h("p", {}, h("b", {}, `${who}: `), text)));
  }

  /** A note is stored as soon as it is written, whether or not the review is finished; and only if it was typed in. */
  save() {
    const [card, note] = [this.#card, this.input.value.trim()];
    if (card && this.#edited && note !== card.note) {
      this.send({ kind: "note", id: card.id, note, shown: card.shown, run: card.run });
      card.note = note;
    }
    this.#edited = false;
  }
}
